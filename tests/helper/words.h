/* One line of a script, split into words. Any fault ends the program and names the line. */
#pragma once

#include "base/containers/array.h"
#include "base/error.h"

struct word {
	const char *key; /* before the '=', or NULL */
	char *value;
	size_t size; /* a quoted value may hold NULs */
	bool taken;
};

/* A run of a line's words. */
struct words {
	struct word *items;
	size_t count;
};

typedef ARRAY(uint64_t) number_list;

extern unsigned long line_number;
extern struct error failure;

_Noreturn void die(const char *format, ...) PRINTF_LIKE(1, 2);
/* Dies with `failure` if @status is negative. */
int must(int status);

/* Splits @line in place. The words last until the next call. */
struct words split_words(char *line);
uint64_t to_number(const char *text);
/* Replaces @list by the numbers that commas separate in @text. */
void to_numbers(char *text, number_list *list);

/* Each of these marks the word it finds as taken. */

/* The next word that has no key. @what names it if it is missing. */
struct word *take_next(struct words words, const char *what);
char *take_next_if_any(struct words words);
/* The value of @key, or NULL. */
char *take_text(struct words words, const char *key);
uint64_t take_number(struct words words, const char *key, uint64_t fallback);
bool take_flag(struct words words, const char *name);
void expect_all_taken(struct words words);
