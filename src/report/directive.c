#include "report/directive.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MARK "--:"
#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define LONGEST_RULE 999

bool directive_declares_command(const struct directive *directive)
{
	static const char *const words[] = { "summary", "example", "order", "driver",  "live",
					     "takes",	"option",  "help",  "instead", "one-of" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcmp(words[i], directive->word))
			return true;
	return false;
}

char *directive_next_word(char **line)
{
	char *word = *line + strspn(*line, BLANKS);

	*line = word + strcspn(word, BLANKS);
	if (**line)
		*(*line)++ = '\0';
	*line += strspn(*line, BLANKS);
	return word;
}

static struct directive split(char *line)
{
	char *end = line + strlen(line), *close = strchr(line, ']');

	while (end > line && isblank((unsigned char)end[-1]))
		*--end = '\0';

	struct directive directive = { .conditions = end, .rest = line + strspn(line, BLANKS) };

	if (*directive.rest == '[' && close) {
		*close = '\0';
		directive.conditions = directive.rest + 1;
		directive.rest = close + 1;
	}
	directive.word = directive_next_word(&directive.rest);
	return directive;
}

int directives_read(const char *text, struct arena *arena, struct buffer *sql,
		    int (*take)(void *context, struct directive *directive, struct error *err),
		    void *context, struct error *err)
{
	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);
	for (unsigned number = 1; *text; number++) {
		const char *end = strchrnul(text, '\n');

		end += *end == '\n';
		if (!strncmp(text, MARK, strlen(MARK)) &&
		    isblank((unsigned char)text[strlen(MARK)])) {
			char *line = arena_copy(arena, text, strcspn(text, "\r\n"));
			struct directive directive = split(line + strlen(MARK));

			directive.line = number;
			if (*directive.word && take(context, &directive, err) < 0)
				return error_prefix(err, "line %u", number);
			if (sql)
				buffer_put_text(sql, "\n");
		} else if (sql) {
			buffer_put(sql, text, (size_t)(end - text));
		}
		text = end;
	}
	return 0;
}

int directive_append_text(const char **text, const char *line, struct arena *arena,
			  struct error *err)
{
	const char *open = strchr(line, '"'), *close = strrchr(line, '"');
	SCOPED(buffer_free) struct buffer whole = { 0 };

	if (open == close)
		return error_set(err, "no text in double quotes");
	buffer_put_text(&whole, *text ? *text : "");
	for (const char *at = open + 1; at < close; at++) {
		char *end;

		if (*at != '\\' || at + 1 == close) {
			buffer_put(&whole, at, 1);
		} else if (*++at == 'R') {
			buffer_put_repeated(&whole, '-',
					    MIN(strtoul(at + 1, &end, 10), LONGEST_RULE));
			at = end - 1;
		} else {
			buffer_put(&whole, *at == 'n' ? "\n" : at, 1);
		}
	}
	*text = arena_strdup(arena, buffer_text(&whole));
	return 0;
}
