#include "analyze/options/command_line.h"

#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

#include "analyze/commands/commands.h"
#include "analyze/options/options.h"
#include "base/suggest.h"

#define OPERAND 1
#define FIRST_LONG_OPTION 256

/* An option's meaning depends on the command, which may come after it. */
struct given_option {
	const char *name; /* NULL if it was given by its letter */
	char letter;
	const char *text;
};

struct argument_parser {
	struct buffer letters;
	ARRAY(struct option) long_options;
	ARRAY(struct given_option) given;
	bool command_was_named;
};

static bool add_to_tables(struct argument_parser *parser, const struct option_spec *spec)
{
	for (size_t i = 0; i < parser->long_options.count; i++)
		if (!strcmp(parser->long_options.items[i].name, spec->name))
			return true;

	struct option *option = array_push(&parser->long_options);

	if (option)
		*option =
			(struct option){ spec->name, spec->value_name != NULL, NULL,
					 FIRST_LONG_OPTION + (int)parser->long_options.count - 1 };
	return option;
}

/* getopt's tables hold the options of all commands together. */
static int build_tables(struct argument_parser *parser, struct error *err)
{
	const struct option_spec *spec;

	buffer_put_text(&parser->letters, "-:");
	for (size_t i = 0; commands[i]; i++) {
		for (size_t at = 0; (spec = next_option(commands[i], &at));) {
			if (spec->letter && !strchr(buffer_text(&parser->letters), spec->letter))
				buffer_printf(&parser->letters, "%c%s", spec->letter,
					      spec->value_name ? ":" : "");
			if (!add_to_tables(parser, spec))
				return error_no_memory(err);
		}
	}
	if (!array_extend_to(&parser->long_options, parser->long_options.count + 1))
		return error_no_memory(err);
	return buffer_check(&parser->letters, err);
}

static int add_operand(struct invocation *call, const char *word, struct error *err)
{
	const char **slot = array_push(&call->operands);

	if (slot)
		*slot = word;
	return slot ? 0 : error_no_memory(err);
}

static int take_word(struct argument_parser *parser, struct invocation *call, const char *word,
		     struct error *err)
{
	const struct command *command = parser->command_was_named ? NULL : command_find(word);

	if (command) {
		call->command = command;
		parser->command_was_named = true;
		return 0;
	}
	if (!parser->command_was_named && !call->operands.count && !strpbrk(word, "./") &&
	    strcmp(word, "-") != 0 && access(word, F_OK) < 0)
		return command_unknown(word, err);
	return add_operand(call, word, err);
}

static int unknown_option(struct argument_parser *parser, struct invocation *call, const char *word,
			  struct error *err)
{
	if (optopt >= FIRST_LONG_OPTION)
		return usage_error(err, "--%s takes no value",
				   parser->long_options.items[optopt - FIRST_LONG_OPTION].name);
	if (optopt)
		return usage_error(err, "unknown option -%c", optopt);

	struct suggestion suggestion = { .typed = arena_copy(&call->arena, word,
							     strcspn(word, "=")) };

	if (!suggestion.typed)
		return error_no_memory(err);
	for (const struct option *option = parser->long_options.items; option->name; option++) {
		const char *name = arena_printf(&call->arena, "--%s", option->name);

		if (name)
			suggestion_offer(&suggestion, name);
	}
	suggestion_explain(&suggestion, "option", err);
	return WRONG_USAGE;
}

static int note_option(struct argument_parser *parser, int code, struct error *err)
{
	struct given_option *given = array_push(&parser->given);

	if (!given)
		return error_no_memory(err);
	if (code >= FIRST_LONG_OPTION)
		given->name = parser->long_options.items[code - FIRST_LONG_OPTION].name;
	else
		given->letter = (char)code;
	given->text = optarg;
	return 0;
}

/* Every other word, before `record` or after, is the recorder's. */
static int keep_for_recorder(struct argument_parser *parser, struct invocation *call, int argc,
			     char **argv, struct error *err)
{
	call->operands.count = parser->given.count = 0;
	for (int i = 1; i < argc; i++)
		if (i != optind - 1 && add_operand(call, argv[i], err) < 0)
			return -1;
	return 0;
}

/* The current word, or for perf's `sched latency` and the like, the two as one. */
static const char *joined_word(const struct argument_parser *parser, struct invocation *call,
			       char **argv)
{
	const char *joined = !parser->command_was_named && !strcmp(optarg, "sched") && argv[optind]
				     ? arena_printf(&call->arena, "sched-%s", argv[optind])
				     : NULL;

	if (!joined || !command_find(joined))
		return optarg;
	optind++;
	return joined;
}

static int scan(struct argument_parser *parser, struct invocation *call, int argc, char **argv,
		struct error *err)
{
	const char *letters = buffer_text(&parser->letters);
	int code, status = 0;

	while (status == 0 &&
	       (code = getopt_long(argc, argv, letters, parser->long_options.items, NULL)) != -1) {
		if (code == OPERAND)
			status = take_word(parser, call, joined_word(parser, call, argv), err);
		else if (code == ':')
			status = usage_error(err, "%s needs a value", argv[optind - 1]);
		else if (code == '?')
			status = unknown_option(parser, call, argv[optind - 1], err);
		else
			status = note_option(parser, code, err);
		if (call->command == &record_command)
			return keep_for_recorder(parser, call, argc, argv, err);
	}
	for (; status == 0 && optind < argc; optind++)
		status = add_operand(call, argv[optind], err);
	return status;
}

static int apply(struct invocation *call, const struct given_option *given, struct error *err)
{
	const struct option_spec *spec;

	for (size_t at = 0; (spec = next_option(call->command, &at));) {
		if (given->name ? strcmp(given->name, spec->name) != 0
				: given->letter != spec->letter)
			continue;
		if (spec->parse)
			return spec->parse(call, spec, given->text, err);
		return parameter_set(
			call, spec->name,
			spec->value_name ? text_cell(given->text)
					 : integer_cell(parameter_integer(call, spec->name, 0) + 1),
			err);
	}
	if (given->name)
		return usage_error(err, "%s takes no --%s", call->command->name, given->name);
	return usage_error(err, "%s takes no -%c", call->command->name, given->letter);
}

static int settle(struct argument_parser *parser, struct invocation *call, struct error *err)
{
	int status = 0;

	for (size_t i = 0; status == 0 && i < parser->given.count; i++)
		status = apply(call, &parser->given.items[i], err);
	if (status != 0)
		return status;
	if (parameter_is_on(call, "help") || parameter_is_on(call, "version")) {
		const char *topic = parser->command_was_named ? call->command->name : NULL;

		call->command = &help_command;
		call->operands.count = 0;
		return topic ? add_operand(call, topic, err) : 0;
	}
	if (call->operands.count > call->command->most_operands)
		return usage_error(err, "unexpected argument '%s'",
				   call->operands.items[call->command->most_operands]);
	if (parameter_set(call, "from_ns", integer_cell(call->selection.from), err) < 0 ||
	    parameter_set(call, "to_ns", integer_cell(call->selection.to), err) < 0)
		return -1;
	return parameter_set(call, "text",
			     integer_cell(invocation_row_style(call).format == ROWS_TEXT), err);
}

int command_line_parse(struct invocation *call, int argc, char **argv, struct error *err)
{
	struct argument_parser parser = { 0 };
	int status = build_tables(&parser, err);

	call->command = commands[0];
	call->selection = SELECT_EVERYTHING;
	if (status == 0)
		status = scan(&parser, call, argc, argv, err);
	if (status == 0)
		status = settle(&parser, call, err);
	buffer_free(&parser.letters);
	free(parser.long_options.items);
	free(parser.given.items);
	return status;
}
