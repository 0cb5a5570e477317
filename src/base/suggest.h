/* "Did you mean" for a mistyped word. */
#pragma once

#include "base/containers/buffer.h"

/* Set `typed`, leave the rest zero, and offer each valid word. */
struct suggestion {
	const char *typed;
	const char *best; /* NULL while none is close */
	size_t distance;
	struct buffer all;
};

/* @word must outlive the suggestion. */
void suggestion_offer(struct suggestion *suggestion, const char *word);
/* Sets @err to say that the typed word is no @kind, and what is. Frees the suggestion. */
void suggestion_explain(struct suggestion *suggestion, const char *kind, struct error *err);

/*
 * Gives the index of the row named @typed, or -1 with a suggestion in @err. The @count rows lie
 * @stride bytes apart, and each starts with a pointer to its name.
 */
int suggest_row(const void *rows, size_t count, size_t stride, const char *typed, const char *kind,
		struct error *err);
#define SUGGEST_ROW(array, ...) suggest_row(array, ARRAY_SIZE(array), sizeof(*(array)), __VA_ARGS__)
