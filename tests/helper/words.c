#include "tests/helper/words.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

unsigned long line_number;
struct error failure;

void die(const char *format, ...)
{
	va_list args;

	fputs("mktrace: ", stderr);
	if (line_number)
		fprintf(stderr, "line %lu: ", line_number);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	_Exit(1);
}

int must(int status)
{
	if (status < 0)
		die("%s", failure.message);
	return status;
}

/* @at is just past a backslash, and moves past the escape. */
static char unescape(char **at)
{
	char kind = *(*at)++;

	if (kind == 'x' && isxdigit((unsigned char)(*at)[0]) && isxdigit((unsigned char)(*at)[1])) {
		char digits[] = { (*at)[0], (*at)[1], '\0' };

		*at += 2;
		return (char)strtoul(digits, NULL, 16);
	}
	if (kind == 'n')
		return '\n';
	if (kind != '"' && kind != '\\')
		die("a backslash must be followed by \", \\, n or xNN");
	return kind;
}

static bool ends_word(char c)
{
	return c == ' ' || c == '\t' || c == '\n' || !c;
}

/* Gives the place after the word. */
static char *read_word(char *at, struct word *word)
{
	bool quoted = false;
	char *to = at;

	*word = (struct word){ .value = at };
	while (quoted || !ends_word(*at)) {
		char c = *at++;

		if (!c)
			die("a quote is not closed");
		if (c == '"') {
			quoted = !quoted;
		} else if (c == '=' && !quoted && !word->key) {
			*to++ = '\0';
			word->key = word->value;
			word->value = to;
		} else {
			*to++ = c == '\\' && quoted ? unescape(&at) : c;
		}
	}
	at += *at != '\0';
	*to = '\0';
	word->size = (size_t)(to - word->value);
	return at;
}

struct words split_words(char *line)
{
	static struct word items[2048];
	struct words words = { .items = items };

	for (;;) {
		while (*line && ends_word(*line))
			line++;
		if (!*line || *line == '#')
			return words;
		if (words.count == ARRAY_SIZE(items))
			die("too many words");
		line = read_word(line, &items[words.count++]);
	}
}

uint64_t to_number(const char *text)
{
	const char *digits = text + (*text == '-');
	char *end;

	errno = 0;

	uint64_t value = strtoull(text, &end, digits[0] == '0' && digits[1] == 'x' ? 16 : 10);

	if (!isdigit((unsigned char)*digits) || *end || errno)
		die("'%s' is not a number", text);
	return value;
}

void to_numbers(char *text, number_list *list)
{
	list->count = 0;
	while (text && *text)
		*array_push(list) = to_number(strsep(&text, ","));
}

static struct word *take(struct words words, const char *key, const char *value)
{
	for (size_t i = 0; i < words.count; i++) {
		struct word *word = &words.items[i];

		if (word->taken || !key != !word->key || (key && strcmp(word->key, key) != 0) ||
		    (value && strcmp(word->value, value) != 0))
			continue;
		word->taken = true;
		return word;
	}
	return NULL;
}

struct word *take_next(struct words words, const char *what)
{
	struct word *word = take(words, NULL, NULL);

	if (!word)
		die("%s is missing", what);
	return word;
}

char *take_next_if_any(struct words words)
{
	return take_text(words, NULL);
}

char *take_text(struct words words, const char *key)
{
	struct word *word = take(words, key, NULL);

	return word ? word->value : NULL;
}

uint64_t take_number(struct words words, const char *key, uint64_t fallback)
{
	const char *text = take_text(words, key);

	return text ? to_number(text) : fallback;
}

bool take_flag(struct words words, const char *name)
{
	return take(words, NULL, name);
}

void expect_all_taken(struct words words)
{
	for (size_t i = 0; i < words.count; i++)
		if (!words.items[i].taken)
			die("'%s' means nothing here",
			    words.items[i].key ? words.items[i].key : words.items[i].value);
}
