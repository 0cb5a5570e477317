#include "cli/options.h"

#include <stdlib.h>

#include "base/containers/arena.h"
#include "base/suggest.h"

/* With this start, getopt reports operands in their place, and a missing value as ':'. */
#define GETOPT_MODE "-:"
#define GETOPT_OPERAND 1
/* getopt gives a long option's id plus this, which no letter reaches. */
#define FIRST_LONG_CODE 256

#define HELP_COLUMN 30
#define LINE_WIDTH 100

void scanner_add(struct option_scanner *scanner, const struct option_form *form, int id)
{
	if (!scanner->letters.size) {
		buffer_put_text(&scanner->letters, GETOPT_MODE);
		array_extend_to(&scanner->options, 1);
		optind = 0; /* This makes getopt start afresh. */
	}
	if (form->letter && !strchr(buffer_text(&scanner->letters), form->letter)) {
		buffer_printf(&scanner->letters, "%c%s", form->letter, form->value_name ? ":" : "");
		scanner->id_of_letter[(int)form->letter] = id;
	}
	/* The table always ends with a zeroed entry. */
	scanner->options.items[scanner->options.count - 1] =
		(struct option){ form->name, form->value_name != NULL, NULL, FIRST_LONG_CODE + id };
	array_extend_to(&scanner->options, scanner->options.count + 1);
}

static int id_of(const struct option_scanner *scanner, int code)
{
	return code >= FIRST_LONG_CODE ? code - FIRST_LONG_CODE : scanner->id_of_letter[code];
}

static const char *name_of(const struct option_scanner *scanner, int code)
{
	const struct option *option = scanner->options.items;

	while (option->val != FIRST_LONG_CODE + id_of(scanner, code))
		option++;
	return option->name;
}

static void explain_unknown_name(const struct option_scanner *scanner, struct error *err)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	SCOPED(buffer_free) struct buffer longer = { 0 };
	const char *typed = arena_copy(&arena, scanner->text, strcspn(scanner->text, "="));
	struct suggestion suggestion = { .typed = typed };

	for (const struct option *option = scanner->options.items; option->name; option++) {
		const char *name = arena_printf(&arena, "--%s", option->name);

		if (!strncmp(name, typed, strlen(typed)))
			buffer_printf(&longer, "%s%s", longer.size ? " or " : "", name);
		suggestion_offer(&suggestion, name);
	}
	suggestion_explain(&suggestion, "option", err);
	if (longer.size)
		error_format(err, "%s is ambiguous: it may be %s", typed, buffer_text(&longer));
}

static int take_unknown(struct option_scanner *scanner, struct error *err)
{
	scanner->letter = 0;
	if (optopt >= FIRST_LONG_CODE)
		return error_set(err, "--%s takes no value", name_of(scanner, optopt));
	/* No option's name has a line break in it, but SQL that starts with a comment has one. */
	if (!optopt && strchr(scanner->argv[optind - 1], '\n')) {
		scanner->position = optind - 1;
		scanner->text = scanner->argv[scanner->position];
		return SCAN_OPERAND;
	}
	scanner->letter = (char)optopt;
	scanner->text = optopt ? NULL : scanner->argv[optind - 1];
	if (optopt)
		error_format(err, "unknown option -%c", optopt);
	else
		explain_unknown_name(scanner, err);
	return SCAN_UNKNOWN;
}

int scanner_next(struct option_scanner *scanner, struct error *err)
{
	int code = scanner->after_dashes ? -1
					 : getopt_long(scanner->argc, scanner->argv,
						       buffer_text(&scanner->letters),
						       scanner->options.items, NULL);

	int letter = code == ':' ? optopt : code;

	scanner->letter = letter > GETOPT_OPERAND && letter < FIRST_LONG_CODE ? (char)letter : 0;
	if (code == ':')
		return error_set(err, "--%s needs a value", name_of(scanner, optopt));
	if (code == '?')
		return take_unknown(scanner, err);
	if (code == -1 && optind >= scanner->argc)
		return SCAN_END;
	if (code == -1 || code == GETOPT_OPERAND) {
		scanner->after_dashes = code == -1;
		scanner->position = code == -1 ? optind++ : optind - 1;
		scanner->text = scanner->argv[scanner->position];
		return SCAN_OPERAND;
	}
	scanner->id = id_of(scanner, code);
	scanner->text = optarg;
	return SCAN_OPTION;
}

void scanner_free(struct option_scanner *scanner)
{
	free(scanner->options.items);
	buffer_free(&scanner->letters);
}

static void put_wrapped(struct sink *sink, const char *text)
{
	for (size_t column = HELP_COLUMN; *text;) {
		size_t size = strcspn(text, " ");

		if (column + size > LINE_WIDTH) {
			sink_put_char(sink, '\n');
			sink_put_spaces(sink, column = HELP_COLUMN);
		} else if (column > HELP_COLUMN) {
			sink_put_char(sink, ' ');
			column++;
		}
		sink_put(sink, text, size);
		column += size;
		text += size + strspn(text + size, " ");
	}
	sink_put_char(sink, '\n');
}

void option_put_help(struct sink *sink, const struct option_form *form, const char *more)
{
	SCOPED(buffer_free) struct buffer usage = { 0 }, help = { 0 };

	buffer_printf(&usage, form->letter ? "  -%c, " : "      ", form->letter);
	buffer_printf(&usage, "--%s%s%s", form->name, form->value_name ? " " : "",
		      form->value_name ? form->value_name : "");
	sink_put_text(sink, buffer_text(&usage));
	if (usage.size + 2 > HELP_COLUMN) {
		sink_put_char(sink, '\n');
		usage.size = 0;
	}
	sink_put_spaces(sink, HELP_COLUMN - usage.size);
	buffer_printf(&help, "%s%s%s", form->help, more ? ": " : "", more ? more : "");
	put_wrapped(sink, buffer_text(&help));
}
