/* "Did you mean" for a mistyped word. */
#pragma once

#include "base/buffer.h"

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
