/* A substring is a piece of a line, and has no NUL of its own. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/containers/arena.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

struct substring {
	const char *start, *end;
};

static inline struct substring substring_of(const char *text)
{
	return (struct substring){ text, text + strlen(text) };
}

static inline size_t substring_size(struct substring substring)
{
	return (size_t)(substring.end - substring.start);
}

static inline char *substring_copy(struct arena *arena, struct substring substring)
{
	return arena_copy(arena, substring.start, substring_size(substring));
}

static inline bool substring_is(struct substring substring, const char *text)
{
	return substring_size(substring) == strlen(text) &&
	       !memcmp(substring.start, text, substring_size(substring));
}

static inline bool substring_has(struct substring substring, const char *text)
{
	return memmem(substring.start, substring_size(substring), text, strlen(text));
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

static inline struct substring substring_trim(struct substring substring)
{
	while (substring.start < substring.end && is_blank(*substring.start))
		substring.start++;
	while (substring.start < substring.end && is_blank(substring.end[-1]))
		substring.end--;
	return substring;
}

/* Gives what follows @prefix in @text, or NULL if @text does not start with it. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++)
		if (*text != *prefix)
			return NULL;
	return text;
}
