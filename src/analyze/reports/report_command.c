#include "analyze/reports/report_command.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "analyze/live/live.h"
#include "analyze/options/pair_option.h"
#include "analyze/options/subjects.h"
#include "base/suggest.h"
#include "report/declaration.h"

static const struct command plain_driver = {
	.name = "plain",
	.operands = "[FILE]",
	.most_operands = 1,
	.run = run_report_or_live,
	.traits = IS_REPORT,
};

static const struct command *const drivers[] = {
	&plain_driver, &check_driver, &counters_driver, &diff_driver,
	&hcall_driver, &hist_driver,  &info_driver,	&script_driver,
};

/*
 * These are the options that `takes` can name. A file that declares no option at all takes those
 * whose parameter or function its SQL mentions, so that plain SQL and older copies have them too.
 */
static const struct {
	const struct option_spec *option;
	const char *parameter, *function;
} standard_options[] = {
	{ &class_option, ":kwork", "class_matches" },
	{ &name_option, ":name", "name_matches" },
	{ &pid_option, ":pid", "task_matches" },
	{ &tid_option, ":tid", "task_matches" },
	{ &raise_option, ":raise", NULL },
	{ &event_option, ":event", NULL },
	{ &pair_option, NULL, NULL },
	{ &pair_by_option, NULL, NULL },
};

/* After timehist, perf takes -k for --vmlinux. */
static int parse_classes_or_vmlinux(struct invocation *call, const struct option_spec *option,
				    const char *text, struct error *err)
{
	int status = parse_classes_option(call, option, text, err);
	struct stat file;

	if (status == WRONG_USAGE && (strchr(text, '/') || stat(text, &file) == 0))
		return parameter_set(call, "vmlinux", text_cell(text), err);
	return status;
}

static const struct {
	const char *name;
	option_parser *parse;
} value_types[] = {
	{ "text", NULL },
	{ "count", parse_count_option },
	{ "seconds", parse_seconds_option },
	{ "duration", parse_duration_option },
	{ "ids", parse_ids_option },
	{ "subjects", parse_subjects_option },
	{ "classes-or-vmlinux", parse_classes_or_vmlinux },
	{ "unused-classes", parse_unused_classes_option },
};

static int unknown(struct suggestion *suggestion, const char *kind, struct error *err)
{
	suggestion_explain(suggestion, kind, err);
	return -1;
}

static int find_driver(const char *name, const struct command **driver, struct error *err)
{
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (!strcmp((*driver = drivers[i])->name, name))
			return 0;
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		suggestion_offer(&suggestion, drivers[i]->name);
	return unknown(&suggestion, "driver", err);
}

static int copy_standard_option(struct option_spec *option, const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(standard_options); i++)
		if (!strcmp((*option = *standard_options[i].option).name, name))
			return 0;
	for (size_t i = 0; i < ARRAY_SIZE(standard_options); i++)
		suggestion_offer(&suggestion, standard_options[i].option->name);
	return unknown(&suggestion, "standard option", err);
}

static int make_own_option(struct option_spec *option, const struct declared_option *declared,
			   struct error *err)
{
	struct suggestion suggestion = { .typed = declared->type };

	*option = (struct option_spec){ declared->name, declared->letter, declared->value_name,
					.help = "" };
	if (option_name_is_reserved(option->name))
		return error_set(err, "the name --%s is taken; choose another", option->name);
	if (option->value_name && !declared->type)
		option->parse = strchr(option->value_name, '|') ? parse_choice_option
								: parse_literal_option;
	if (!declared->type)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(value_types); i++) {
		option->parse = value_types[i].parse;
		if (!strcmp(value_types[i].name, declared->type))
			return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(value_types); i++)
		suggestion_offer(&suggestion, value_types[i].name);
	return unknown(&suggestion, "type", err);
}

/* A name that comes again is an error if @must_be_new, and else keeps its first meaning. */
static int add_option(struct command *command, const struct option_spec *option, bool must_be_new,
		      struct error *err)
{
	size_t count = 0;

	for (const struct option_spec *other;
	     count < MOST_OWN_OPTIONS && (other = command->options[count]); count++) {
		if (!strcmp(other->name, option->name))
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

static int add_declared_option(struct command *command, const struct declared_option *declared,
			       struct arena *arena, struct error *err)
{
	struct option_spec *option = arena_alloc(arena, sizeof(*option));

	if (!option)
		return error_no_memory(err);
	if ((declared->is_standard ? copy_standard_option(option, declared->name, err)
				   : make_own_option(option, declared, err)) < 0)
		return -1;
	if (declared->help)
		option->help = declared->help;
	return add_option(command, option, true, err);
}

static bool mentions(const char *text, const char *word)
{
	return word && strstr(text, word);
}

static int add_options(struct command *command, const struct declaration *declaration,
		       const struct command *driver, struct arena *arena, struct error *err)
{
	static const struct option_spec *const live_options[] = { LIVE_OPTIONS };
	bool declares_none = !declaration->options.count && driver == &plain_driver;
	int status = 0;

	for (size_t i = 0; status == 0 && i < declaration->options.count; i++)
		status = add_declared_option(command, &declaration->options.items[i], arena, err);
	for (size_t i = 0; status == 0 && declares_none && i < ARRAY_SIZE(standard_options); i++)
		if (mentions(command->text, standard_options[i].parameter) ||
		    mentions(command->text, standard_options[i].function))
			status = add_option(command, standard_options[i].option, false, err);
	for (size_t i = 0; status == 0 && i < MOST_OWN_OPTIONS && driver->options[i]; i++)
		status = add_option(command, driver->options[i], true, err);
	for (size_t i = 0; status == 0 && declaration->live && i < ARRAY_SIZE(live_options); i++)
		status = add_option(command, live_options[i], false, err);
	return status;
}

static int declare(struct command *command, const struct declaration *declaration,
		   struct arena *arena, struct error *err)
{
	const struct command *driver = &plain_driver;

	if (declaration->driver && find_driver(declaration->driver, &driver, err) < 0)
		return -1;
	command->order = INT64_MAX;
	if (declaration->order && !parse_integer(declaration->order, &command->order))
		return error_set(err, "'order' takes a number, not '%s'", declaration->order);
	command->summary = declaration->summary;
	command->example = arena_printf(arena, "%s %s", command->name,
					declaration->example ? declaration->example : "trace.dat");
	command->operands = driver->operands;
	command->most_operands = driver->most_operands;
	command->run = driver->run;
	command->traits = driver->traits;
	/* Nobody has made sure that a user's report refuses a clock that is not time. */
	if (command->path && !declaration->has_needs && driver == &plain_driver)
		command->traits |= WARNS_OF_CLOCK;
	command->sort_keys = declaration->sort_keys;
	command->live_events = declaration->live;
	return command->example ? add_options(command, declaration, driver, arena, err)
				: error_no_memory(err);
}

int report_command_declare(struct command *command, struct arena *arena, struct error *err)
{
	struct declaration declaration = { 0 };
	int status = declaration_read(&declaration, command->text, arena, err);

	if (status == 0)
		status = declare(command, &declaration, arena, err);
	free(declaration.options.items);
	return status;
}
