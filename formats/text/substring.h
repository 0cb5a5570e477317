/* A piece of a line. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/util.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

struct span {
	const char *start, *end;
};

static inline struct span span_of(const char *text)
{
	return (struct span){ text, text + strlen(text) };
}

static inline size_t span_size(struct span span)
{
	return (size_t)(span.end - span.start);
}

static inline bool span_is(struct span span, const char *text)
{
	return span_size(span) == strlen(text) && !memcmp(span.start, text, span_size(span));
}

static inline bool span_has(struct span span, const char *text)
{
	return memmem(span.start, span_size(span), text, strlen(text));
}

/* These three do not depend on the locale. */
static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_word_character(char c)
{
	return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static inline const char *skip_blanks(const char *at)
{
	while (is_blank(*at))
		at++;
	return at;
}

static inline const char *skip_word(const char *at)
{
	while (is_word_character(*at))
		at++;
	return at;
}

static inline struct span span_trim(struct span span)
{
	while (span.start < span.end && is_blank(*span.start))
		span.start++;
	while (span.start < span.end && is_blank(span.end[-1]))
		span.end--;
	return span;
}

/* What follows @prefix in @text, or NULL if it does not start so. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++)
		if (*text != *prefix)
			return NULL;
	return text;
}
