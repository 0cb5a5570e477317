/* The function behind `TEXT REGEXP PATTERN`. Patterns are POSIX's extended ones. */
#include <ctype.h>
#include <locale.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "store/functions/definitions.h"

/* Gives what stands for \d, \s or \w between brackets, or NULL for another letter. */
static const char *class_of(int letter)
{
	return letter == 'd'   ? "[:digit:]"
	       : letter == 's' ? "[:space:]"
	       : letter == 'w' ? "[:alnum:]_"
			       : NULL;
}

/*
 * People know \d and its like from other languages, and POSIX would take them for plain letters.
 * Those that it can express are rewritten, and the rest refused.
 */
static int rewrite_escapes(const char *pattern, struct buffer *out, struct error *err)
{
	const char *first_in_brackets = NULL;

	for (const char *at = pattern; *at;) {
		int letter = *at == '\\' ? (unsigned char)at[1] : 0;
		size_t size = 1;

		if (first_in_brackets && class_of(letter)) {
			buffer_put_text(out, class_of(letter));
			at += 2;
			continue;
		}
		if (!first_in_brackets && class_of(tolower(letter))) {
			buffer_printf(out, "[%s%s]", isupper(letter) ? "^" : "",
				      class_of(tolower(letter)));
			at += 2;
			continue;
		}
		if (letter && (first_in_brackets || (isalpha(letter) && letter != 'b')))
			return error_set(err, "\\%c is not understood%s", letter,
					 first_in_brackets ? " between brackets" : "");
		if (letter)
			size = 2;
		else if (!first_in_brackets && *at == '[')
			first_in_brackets = at + 1 + (at[1] == '^');
		else if (!strncmp(at, "[:", 2) && strstr(at, ":]"))
			size = (size_t)(strstr(at, ":]") - at) + 2;
		else if (*at == ']' && at != first_in_brackets)
			first_in_brackets = NULL;
		buffer_put(out, at, size);
		at += size;
	}
	return 0;
}

/* Text is UTF-8 whatever the process's locale, so matching runs in a locale of its own. */
struct utf8_pattern {
	regex_t compiled;
	locale_t locale;
};

static void free_pattern(void *pointer)
{
	struct utf8_pattern *pattern = pointer;

	regfree(&pattern->compiled);
	if (pattern->locale)
		freelocale(pattern->locale);
	free(pattern);
}

static struct utf8_pattern *compile(const char *pattern, struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };
	bool ignores_case = !strncmp(pattern, "(?i)", strlen("(?i)"));

	if (rewrite_escapes(pattern + (ignores_case ? strlen("(?i)") : 0), &text, err) < 0)
		return NULL;

	struct utf8_pattern *result = allocate(1, sizeof(*result));

	result->locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);

	locale_t outer = uselocale(result->locale);
	int status = regcomp(&result->compiled, buffer_text(&text),
			     REG_EXTENDED | REG_NOSUB | (ignores_case ? REG_ICASE : 0));

	uselocale(outer);
	if (!status)
		return result;
	regerror(status, &result->compiled, err->message, sizeof(err->message));
	free_pattern(result);
	return NULL;
}

void regexp_match(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	const char *pattern = (const char *)sqlite3_value_text(arguments[0]);
	const char *text = (const char *)sqlite3_value_text(arguments[1]);
	struct utf8_pattern *kept = sqlite3_get_auxdata(context, 0);
	struct error err = { 0 };

	(void)count;
	if (!pattern || !text)
		return;

	struct utf8_pattern *compiled = kept ? kept : compile(pattern, &err);

	if (!compiled) {
		error_format_prefix(&err, "REGEXP '%s'", pattern);
		sqlite3_result_error(context, err.message, -1);
		return;
	}

	locale_t outer = uselocale(compiled->locale);

	sqlite3_result_int(context, !regexec(&compiled->compiled, text, 0, NULL, 0));
	uselocale(outer);
	if (!kept)
		sqlite3_set_auxdata(context, 0, compiled, free_pattern);
}
