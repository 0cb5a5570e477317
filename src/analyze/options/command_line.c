/*
 * Options may stand before the command, and what one means depends on the command. So the words are
 * scanned twice: first with the options of all built-in commands, only to find the command, and
 * then without the command's name and with its own options.
 */
#include "analyze/options/command_line.h"

#include <ctype.h>
#include <unistd.h>

#include "analyze/commands/commands.h"
#include "analyze/options/options.h"
#include "cli/messages.h"
#include "cli/options.h"

#define MOST_OPTIONS (MOST_OWN_OPTIONS + MOST_SHARED_OPTIONS)

/* The command's name is in `count` words from argv[first]. The default command has none. */
struct command_words {
	int first, count;
};

/* An option's id is its place in @options. */
static void add_options(struct option_scanner *scanner, const struct command *command,
			const struct option_spec *options[MOST_OPTIONS])
{
	size_t at = 0;

	for (int id = 0; (options[id] = next_option(command, &at)); id++) {
		struct option_form form = option_form_of(options[id]);

		scanner_add(scanner, &form, id);
	}
}

/* Gives 1 if a command is named at argv[@at], 0 or -1. perf's `sched latency` is two words. */
static int try_word(struct invocation *call, char **argv, int at, struct command_words *words,
		    struct error *err)
{
	const char *joined = !strcmp(argv[at], "sched") && argv[at + 1]
				     ? arena_printf(&call->arena, "sched-%s", argv[at + 1])
				     : NULL;
	int found = joined ? command_find(call, joined, &call->command, err) : 0;
	int count = found ? 2 : 1;

	if (!found)
		found = command_find(call, argv[at], &call->command, err);
	if (found > 0)
		*words = (struct command_words){ at, count };
	return found;
}

static int find_command(struct invocation *call, int argc, char **argv, struct command_words *words,
			struct error *err)
{
	const struct option_spec *options[MOST_OPTIONS];
	SCOPED(scanner_free) struct option_scanner scanner = { .argc = argc, .argv = argv };
	const char *first_operand = argc > 1 && argv[1][0] != '-' ? argv[1] : NULL;
	bool is_misused = false;
	int found = argc > 1 ? try_word(call, argv, 1, words, err) : 0, result;

	/* Most often the command or a lone word comes first, and no other command need be read. */
	if (!found && argc > 2)
		found = commands_list_builtin(call, err);
	for (size_t i = 0; !found && i < call->commands.count; i++)
		add_options(&scanner, call->commands.items[i], options);
	while (!found && argc > 2 && (result = scanner_next(&scanner, err)) != SCAN_END &&
	       !scanner.after_dashes) {
		/* What follows an unknown option may be its value. The second scan reports it. */
		is_misused |= result < 0 || result == SCAN_UNKNOWN;
		if (result == SCAN_OPERAND && !is_misused && !first_operand)
			first_operand = scanner.text;
		if (result == SCAN_OPERAND)
			found = try_word(call, argv, scanner.position, words, err);
	}
	if (!found && first_operand && !strpbrk(first_operand, "./") &&
	    strcmp(first_operand, "-") != 0 && access(first_operand, F_OK) < 0)
		return command_unknown(call, first_operand, err);
	return MIN(found ? found : command_find(call, DEFAULT_COMMAND, &call->command, err), 0);
}

/* If another command has the unknown option, that tells more than the scanner's message does. */
static int refuse_option(struct invocation *call, const struct option_scanner *scanner,
			 struct error *err)
{
	const char *name = scanner->letter ? "" : scanner->text + strlen("--");
	const struct option_spec *option;

	if (commands_list_builtin(call, err) < 0)
		return -1;
	for (size_t i = 0; i < call->commands.count; i++) {
		for (size_t at = 0; (option = next_option(call->commands.items[i], &at));) {
			if (scanner->letter && scanner->letter == option->letter)
				return error_usage(err, "%s takes no -%c", call->command->name,
						   option->letter);
			if (strlen(option->name) == strcspn(name, "=") &&
			    !strncmp(option->name, name, strlen(option->name)))
				return error_usage(err, "%s takes no --%s", call->command->name,
						   option->name);
		}
	}
	return error_as_usage(err);
}

/*
 * Where a letter takes a value here and none in perf, it swallows the next word. A task may be
 * named -bash, so only a word that looks just like an option, or names a trace, is suspect.
 */
static bool is_swallowed(const char *value)
{
	if (value[0] == '-')
		return value[1] == '-' || strlen(value) == 2 || isupper((unsigned char)value[1]);
	return (strstr(value, ".dat") || strstr(value, ".db")) && access(value, F_OK) == 0;
}

/* Fails with the report's advice if the latest option was meant as in perf. */
static int check_perf_flag(const struct command *command, const struct option_scanner *scanner,
			   int result, struct error *err)
{
	if (result == SCAN_OPERAND ||
	    (result == SCAN_OPTION && !(scanner->text && is_swallowed(scanner->text))))
		return 0;
	for (const struct perf_flag *flag = command->perf_flags; flag; flag = flag->next) {
		if (scanner->letter && scanner->letter == flag->letter)
			return error_usage(err, "for perf's -%c, %s", flag->letter, flag->advice);
		if (result == SCAN_UNKNOWN && !scanner->letter && flag->name &&
		    strcspn(scanner->text, "=") == strlen(flag->name) &&
		    !strncmp(scanner->text, flag->name, strlen(flag->name)))
			return error_usage(err, "for perf's %s, %s", flag->name, flag->advice);
	}
	return 0;
}

/* Tells whether a second use of the option keeps what the first one gave. */
static bool adds_up(const struct option_spec *option)
{
	static const char *const names[] = { "cpu",   "kwork",	"event", "pair",
					     "param", "fields", "attach" };

	for (size_t i = 0; option->parse && i < ARRAY_SIZE(names); i++)
		if (!strcmp(names[i], option->name))
			return true;
	/* A second input is refused, and hcall's -i gives both an interval and an input. */
	return option->parse == parse_ids_option || option->parse == parse_name_option ||
	       option->letter == 'i';
}

/* *@earlier is the value that the option had last, or NULL. */
static int apply(struct invocation *call, const struct option_spec *option, const char *text,
		 const char **earlier, struct error *err)
{
	if (*earlier && strcmp(*earlier, text) != 0 && !adds_up(option))
		message(MESSAGE_WARNING, "--%s %s replaces --%s %s, since it takes only one value",
			option->name, text, option->name, *earlier);
	*earlier = option->value_name ? text : NULL;
	if (option->parse)
		return option->parse(call, option, text, err);
	parameter_set(call, option->name,
		      option->value_name
			      ? text_cell(text)
			      : integer_cell(parameter_integer(call, option->name, 0) + 1));
	return 0;
}

static int scan(struct invocation *call, int argc, char **argv, struct error *err)
{
	const struct option_spec *options[MOST_OPTIONS];
	SCOPED(scanner_free) struct option_scanner scanner = { .argc = argc, .argv = argv };
	const char *values[MOST_OPTIONS] = { NULL };

	add_options(&scanner, call->command, options);
	/* Even in plain SQL, the parameter of a report's option that is not given is NULL. */
	for (size_t i = 0; i < MOST_OWN_OPTIONS && call->command->options[i]; i++)
		parameter_set(call, call->command->options[i]->name, text_cell(NULL));
	for (int result; (result = scanner_next(&scanner, err)) != SCAN_END;) {
		if (check_perf_flag(call->command, &scanner, result, err) < 0 || result < 0)
			return error_as_usage(err);
		if (result == SCAN_UNKNOWN)
			return refuse_option(call, &scanner, err);
		if (result == SCAN_OPERAND)
			*array_push(&call->operands) = scanner.text;
		else if (apply(call, options[scanner.id], scanner.text, &values[scanner.id], err) <
			 0)
			return -1;
	}
	return 0;
}

/* The name of -o has never chosen the format, and scripts may rely on that. */
static void note_misleading_output(const struct invocation *call)
{
	const char *path = parameter_text(call, "output"), *dot = path ? strrchr(path, '.') : NULL;
	bool is_csv = dot && !strcasecmp(dot, ".csv"), is_json = dot && !strcasecmp(dot, ".json");

	if ((is_csv || is_json) && call->command->traits & WRITES_ROWS &&
	    parameter_is_on(call, "text"))
		message(MESSAGE_NOTE, "%s gets a text table; for %s, add %s", path,
			is_csv ? "CSV" : "JSON", is_csv ? "--csv" : "--json");
}

static bool meets_demand(const struct invocation *call, const struct option_demand *demand)
{
	for (size_t i = 0; i < demand->count; i++)
		if (parameter_find(call, demand->names[i]))
			return true;
	return false;
}

static int settle(struct invocation *call, bool command_was_named, struct error *err)
{
	if (parameter_is_on(call, "help") || parameter_is_on(call, "version")) {
		call->operands.count = 0;
		if (command_was_named)
			*array_push(&call->operands) = call->command->name;
		call->command = &help_command;
	}
	if (call->operands.count > call->command->most_operands &&
	    !(call->command->traits & RUNS_ON_EACH))
		return error_usage(err, "unexpected argument '%s'",
				   call->operands.items[call->command->most_operands]);
	if (call->command->one_of && !meets_demand(call, call->command->one_of))
		return error_usage(err, "%s", call->command->one_of->message);
	invocation_set_window(call);
	parameter_set(call, "text", integer_cell(invocation_row_style(call).format == ROWS_TEXT));
	note_misleading_output(call);
	return 0;
}

int command_line_parse(struct invocation *call, int argc, char **argv, struct error *err)
{
	struct command_words words = { 0 };
	char **rest = arena_alloc(&call->arena, ((size_t)argc + 1) * sizeof(*rest));
	int count = 0;

	call->selection = SELECT_EVERYTHING;
	if (find_command(call, argc, argv, &words, err) < 0)
		return -1;
	for (int i = 0; i < argc; i++)
		if (i < words.first || i >= words.first + words.count)
			rest[count++] = argv[i];
	if (call->command != &record_command)
		return scan(call, count, rest, err) < 0 ? -1 : settle(call, words.count > 0, err);
	/* Every other word, before `record` or after it, is the recorder's. */
	for (int i = 1; i < count; i++)
		*array_push(&call->operands) = rest[i];
	return 0;
}
