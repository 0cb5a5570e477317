#include "report/declaration.h"

#include <ctype.h>
#include <string.h>

#include "report/directive.h"

#define OPTION_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_"

struct declaration_reader {
	struct declaration *declaration;
	struct arena *arena;
};

/* These directives keep the rest of their line as it stands. NULL is for any other word. */
static const char **line_field(struct declaration *declaration, const char *word)
{
	return !strcmp(word, "summary")	  ? &declaration->summary
	       : !strcmp(word, "example") ? &declaration->example
	       : !strcmp(word, "driver")  ? &declaration->driver
	       : !strcmp(word, "order")	  ? &declaration->order
	       : !strcmp(word, "live")	  ? &declaration->live
					  : NULL;
}

bool declaration_owns(const char *word)
{
	return line_field(&(struct declaration){ 0 }, word) || !strcmp(word, "option") ||
	       !strcmp(word, "takes") || !strcmp(word, "help");
}

/* Gives NULL at the quoted help or at the end of the line. */
static const char *word_before_help(char **line)
{
	return **line && **line != '"' ? directive_next_word(line) : NULL;
}

/* The line has the form [-L] --NAME [VALUE [TYPE]], and then the help. */
static int read_option(struct declaration *declaration, char **line, struct error *err)
{
	struct declared_option *option = array_push(&declaration->options);
	const char *word = directive_next_word(line);

	if (!option)
		return error_no_memory(err);
	if (word[0] == '-' && isalpha((unsigned char)word[1]) && (!word[2] || word[2] == ',')) {
		option->letter = word[1];
		word = directive_next_word(line);
	}
	option->name = word + strspn(word, "-");
	option->value_name = word_before_help(line);
	option->type = word_before_help(line);
	if (option->name != word + 2 || !islower((unsigned char)*option->name) ||
	    word[strspn(word, OPTION_NAME_CHARACTERS)] || word_before_help(line))
		return error_set(err,
				 "an option is declared as in: option -T --top N count \"help\"");
	return 0;
}

static int read_takes(struct declaration *declaration, char **line, struct error *err)
{
	for (const char *name; (name = word_before_help(line));) {
		struct declared_option *option = array_push(&declaration->options);

		if (!option)
			return error_no_memory(err);
		*option = (struct declared_option){ name + strspn(name, "-"), .is_standard = true };
	}
	return 0;
}

/* A key may be declared once for each mode of a report, and is listed once. */
static int list_sort_key(struct declaration_reader *reader, const char *key, struct error *err)
{
	const char **keys = &reader->declaration->sort_keys;

	for (const char *at = *keys; at && *at; at += strcspn(at, ","), at += strspn(at, ", "))
		if (strcspn(at, ",") == strlen(key) && !strncmp(at, key, strlen(key)))
			return 0;
	*keys = *keys ? arena_printf(reader->arena, "%s, %s", *keys, key) : key;
	return *keys ? 0 : error_no_memory(err);
}

static int take_directive(void *context, struct directive *directive, struct error *err)
{
	struct declaration_reader *reader = context;
	struct declaration *declaration = reader->declaration;
	const char *word = directive->word, **field = line_field(declaration, word);

	declaration->has_needs |= !strcmp(word, "needs");
	if (!strcmp(word, "sort"))
		return list_sort_key(reader, directive_next_word(&directive->rest), err);
	if (!declaration_owns(word))
		return 0;
	if (*directive->conditions)
		return error_set(err, "'%s' cannot have a condition", word);
	if (field) {
		*field = directive->rest;
		return 0;
	}
	if ((!strcmp(word, "option") && read_option(declaration, &directive->rest, err) < 0) ||
	    (!strcmp(word, "takes") && read_takes(declaration, &directive->rest, err) < 0))
		return -1;
	if (!declaration->options.count)
		return error_set(err, "'%s' has no option to describe", word);

	struct declared_option *last = &declaration->options.items[declaration->options.count - 1];

	return *directive->rest
		       ? directive_append_text(&last->help, directive->rest, reader->arena, err)
		       : 0;
}

int declaration_read(struct declaration *declaration, const char *text, struct arena *arena,
		     struct error *err)
{
	struct declaration_reader reader = { declaration, arena };

	return directives_read(text, arena, NULL, take_directive, &reader, err);
}
