/* Reads the directives with which a report declares its command. docs/queries.md describes them. */
#include "analyze/reports/report_command.h"

#include <ctype.h>
#include <unistd.h>

#include "analyze/live/live.h"
#include "analyze/options/pair_option.h"
#include "analyze/options/subjects.h"
#include "analyze/time/time_options.h"
#include "base/suggest.h"
#include "report/directive.h"

#define OPTION_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_"

struct declaration {
	struct command *command;
	struct arena *arena;
	const struct command *driver;
	const char *example;
	bool has_needs;
	struct option_spec *last_option;
	const char *last_help; /* the help that the file has given that option so far */
};

static const struct command plain_driver = { .run = run_report_or_live };

static const struct {
	const char *name;
	const struct command *driver;
} drivers[] = {
	{ "check", &check_driver },   { "counters", &counters_driver }, { "diff", &diff_driver },
	{ "hcall", &hcall_driver },   { "hist", &hist_driver },		{ "info", &info_driver },
	{ "script", &script_driver },
};

/*
 * These are the options that `takes` can name. A file that declares no option at all takes those
 * whose parameter or function it mentions, so that plain SQL and older copies have them too.
 */
static const struct {
	const char *name;
	const struct option_spec *option;
	const char *mentions[2];
} standard_options[] = {
	{ "kwork", &class_option, { ":kwork", "class_matches" } },
	{ "name", &name_option, { ":name", "name_matches" } },
	{ "pid", &pid_option, { ":pid", "task_matches" } },
	{ "tid", &tid_option, { ":tid", "task_matches" } },
	{ "raise", &raise_option, { ":raise" } },
	{ "event", &event_option, { ":event" } },
	{ "interval", &interval_option, { NULL } },
	{ "pair", &pair_option, { NULL } },
	{ "pair-by", &pair_by_option, { NULL } },
};

/* After timehist, perf takes -k for --vmlinux. */
static int parse_classes_or_vmlinux(struct invocation *call, const struct option_spec *option,
				    const char *text, struct error *err)
{
	if (parse_classes_option(call, option, text, err) == 0)
		return 0;
	if (!strchr(text, '/') && access(text, F_OK) < 0)
		return -1;
	parameter_set(call, "vmlinux", text_cell(text));
	return 0;
}

static const struct {
	const char *name;
	option_parser *parse;
} value_types[] = {
	{ "text", NULL },
	{ "count", parse_count_option },
	{ "seconds", parse_seconds_option },
	{ "duration", parse_duration_option },
	{ "moment", parse_moment_option },
	{ "ids", parse_ids_option },
	{ "ranges", parse_ranges_option },
	{ "subjects", parse_subjects_option },
	{ "waits", parse_waits_option },
	{ "classes-or-vmlinux", parse_classes_or_vmlinux },
	{ "unused-classes", parse_unused_classes_option },
};

/* A name that comes again is an error if @must_be_new, and else keeps its first meaning. */
static int add_option(struct command *command, const struct option_spec *option, bool must_be_new,
		      struct error *err)
{
	size_t count = 0;

	for (const struct option_spec *other;
	     count < MOST_OWN_OPTIONS && (other = command->options[count]); count++) {
		if (parameter_names_equal(other->name, option->name))
			return must_be_new ? error_set(err, "--%s is declared twice", option->name)
					   : 0;
		if (must_be_new && option->letter && option->letter == other->letter)
			return error_set(err, "-%c is declared twice", option->letter);
	}
	if (count == MOST_OWN_OPTIONS)
		return error_set(err, "a report has at most %d options of its own",
				 MOST_OWN_OPTIONS);
	command->options[count] = option;
	return 0;
}

/* It adds a copy, since the file may go on to change the help. */
static int declare_option(struct declaration *declaration, const struct option_spec *option,
			  struct error *err)
{
	declaration->last_help = NULL;
	declaration->last_option = (void *)arena_copy(declaration->arena, option, sizeof(*option));
	return add_option(declaration->command, declaration->last_option, true, err);
}

/* Gives NULL at the quoted help or at the end of the line. */
static const char *word_before_help(char **line)
{
	return **line && **line != '"' ? directive_next_word(line) : NULL;
}

static int read_help(struct declaration *declaration, const char *line, struct error *err)
{
	if (!*line)
		return 0;
	if (!declaration->last_option)
		return error_set(err, "there is no option to describe");
	if (directive_append_text(&declaration->last_help, line, declaration->arena, err) < 0)
		return -1;
	declaration->last_option->help = declaration->last_help;
	return 0;
}

/* The line has the form [-L] --NAME [VALUE [TYPE]] "HELP". */
static int read_option(struct declaration *declaration, char *line, struct error *err)
{
	struct option_spec option = { .help = "" };
	const char *word = directive_next_word(&line);

	if (word[0] == '-' && isalpha((unsigned char)word[1]) && (!word[2] || word[2] == ',')) {
		option.letter = word[1];
		word = directive_next_word(&line);
	}
	option.name = word + strspn(word, "-");
	option.value_name = word_before_help(&line);

	const char *type = word_before_help(&line);
	int row = type ? SUGGEST_ROW(value_types, type, "type", err) : 0;

	if (option.name != word + 2 || !islower((unsigned char)*option.name) ||
	    word[strspn(word, OPTION_NAME_CHARACTERS)] || word_before_help(&line))
		return error_set(err,
				 "an option is declared as in: option -T --top N count \"help\"");
	if (option_name_is_reserved(option.name))
		return error_set(err, "the name --%s is taken; choose another", option.name);
	if (row < 0)
		return -1;
	if (type)
		option.parse = value_types[row].parse;
	else if (option.value_name)
		option.parse =
			strchr(option.value_name, '|') ? parse_choice_option : parse_literal_option;
	return declare_option(declaration, &option, err) < 0 ? -1
							     : read_help(declaration, line, err);
}

static int read_takes(struct declaration *declaration, char *line, struct error *err)
{
	for (const char *name; (name = word_before_help(&line));) {
		int row = SUGGEST_ROW(standard_options, name, "standard option", err);

		if (row < 0 || declare_option(declaration, standard_options[row].option, err) < 0)
			return -1;
	}
	return read_help(declaration, line, err);
}

/* The line has the form [-L] [--NAME] "ADVICE". */
static int read_perf_flag(struct declaration *declaration, char *line, struct error *err)
{
	struct perf_flag *flag = arena_alloc(declaration->arena, sizeof(*flag));

	for (const char *word; (word = word_before_help(&line));) {
		if (!strncmp(word, "--", 2))
			flag->name = word;
		else if (word[0] == '-' && strlen(word) == 2)
			flag->letter = word[1];
		else
			return error_set(err,
					 "advice is given as in: instead -I --idle \"use -t 0\"");
	}
	flag->next = declaration->command->perf_flags;
	declaration->command->perf_flags = flag;
	return directive_append_text(&flag->advice, line, declaration->arena, err);
}

/* The line has the form NAME... "MESSAGE", and follows the options that it names. */
static int read_one_of(struct declaration *declaration, char *line, struct error *err)
{
	struct option_demand *demand = arena_alloc(declaration->arena, sizeof(*demand));

	for (const char *name;
	     demand->count < MOST_OWN_OPTIONS && (name = word_before_help(&line));) {
		if (!has_own_option(declaration->command, name))
			return error_set(err, "no earlier line declares the option --%s", name);
		demand->names[demand->count++] = name;
	}
	if (!demand->count || declaration->command->one_of)
		return error_set(
			err, "a report may have one line such as: one-of tid pid \"give a task\"");
	declaration->command->one_of = demand;
	return directive_append_text(&demand->message, line, declaration->arena, err);
}

static int read_driver(struct declaration *declaration, const char *name, struct error *err)
{
	int row = SUGGEST_ROW(drivers, name, "driver", err);

	if (row >= 0)
		declaration->driver = drivers[row].driver;
	return MIN(row, 0);
}

/* A key may be declared once for each mode of a report, and is listed once. */
static void list_sort_key(struct declaration *declaration, const char *key)
{
	const char **keys = &declaration->command->sort_keys;

	for (const char *at = *keys; at && *at; at += strcspn(at, ","), at += strspn(at, ", "))
		if (strcspn(at, ",") == strlen(key) && !strncmp(at, key, strlen(key)))
			return;
	*keys = *keys ? arena_printf(declaration->arena, "%s, %s", *keys, key) : key;
}

static int take_directive(void *context, struct directive *directive, struct error *err)
{
	struct declaration *declaration = context;
	struct command *command = declaration->command;
	const char *word = directive->word;

	declaration->has_needs |= !strcmp(word, "needs");
	if (!strcmp(word, "sort"))
		list_sort_key(declaration, directive_next_word(&directive->rest));
	if (!directive_declares_command(directive))
		return 0;
	if (*directive->conditions)
		return error_set(err, "'%s' cannot have a condition", word);
	if (!strcmp(word, "option"))
		return read_option(declaration, directive->rest, err);
	if (!strcmp(word, "takes"))
		return read_takes(declaration, directive->rest, err);
	if (!strcmp(word, "help"))
		return read_help(declaration, directive->rest, err);
	if (!strcmp(word, "instead"))
		return read_perf_flag(declaration, directive->rest, err);
	if (!strcmp(word, "one-of"))
		return read_one_of(declaration, directive->rest, err);
	if (!strcmp(word, "driver"))
		return read_driver(declaration, directive->rest, err);
	if (!strcmp(word, "summary"))
		command->summary = directive->rest;
	else if (!strcmp(word, "example"))
		declaration->example = directive->rest;
	else if (!strcmp(word, "live"))
		command->live_events = directive->rest;
	else if (!parse_integer(directive->rest, &command->order))
		return error_set(err, "'%s' takes a number, not '%s'", word, directive->rest);
	return 0;
}

/* The options that follow from the rest of the file. */
static int add_implied_options(struct command *command, const struct command *driver,
			       struct error *err)
{
	static const struct option_spec *const live_options[] = { LIVE_OPTIONS };
	bool declares_none = !command->options[0] && driver == &plain_driver;
	int status = 0;

	for (size_t i = 0; declares_none && i < ARRAY_SIZE(standard_options); i++) {
		const char *const *mentions = standard_options[i].mentions;

		for (size_t m = 0; m < ARRAY_SIZE(standard_options->mentions) && mentions[m]; m++)
			if (strstr(command->text, mentions[m]))
				status |=
					add_option(command, standard_options[i].option, false, err);
	}
	for (size_t i = 0; i < MOST_OWN_OPTIONS && driver->options[i]; i++)
		status |= add_option(command, driver->options[i], true, err);
	for (size_t i = 0; command->live_events && i < ARRAY_SIZE(live_options); i++)
		status |= add_option(command, live_options[i], false, err);
	return status;
}

int report_command_declare(struct command *command, struct arena *arena, struct error *err)
{
	struct declaration declaration = { command, arena, &plain_driver, .example = "trace.dat" };

	command->order = INT64_MAX;
	if (directives_read(command->text, arena, NULL, take_directive, &declaration, err) < 0)
		return -1;

	const struct command *driver = declaration.driver;

	command->operands = driver->operands ?: "[FILE]...";
	command->most_operands = driver->most_operands ?: 1;
	command->run = driver->run;
	command->traits = driver->traits ?: IS_REPORT;
	if (driver != &diff_driver && driver != &script_driver)
		command->traits |= RUNS_ON_EACH;
	/* Nobody has made sure that a user's report refuses a clock that is not time. */
	if (command->path && !declaration.has_needs && driver == &plain_driver)
		command->traits |= WARNS_OF_CLOCK;
	command->example = arena_printf(arena, "%s %s", command->name, declaration.example);
	return add_implied_options(command, driver, err);
}
