#include "analyze/options/options.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "analyze/time/time_options.h"
#include "base/suggest.h"
#include "catalog/architectures.h"
#include "cli/messages.h"

int parse_count_option(struct invocation *call, const struct option_spec *option, const char *text,
		       struct error *err)
{
	int64_t count;

	if (!parse_integer(text, &count) || count < 0)
		return error_usage(err, "--%s takes a whole number, not '%s'", option->name, text);
	parameter_set(call, option->name, integer_cell(count));
	return 0;
}

int parse_seconds_option(struct invocation *call, const struct option_spec *option,
			 const char *text, struct error *err)
{
	int64_t ns;

	if (!parse_seconds_or_duration(text, &ns) || ns <= 0)
		return error_usage(err, "--%s takes seconds above 0, such as 0.5, not '%s'",
				   option->name, text);
	parameter_set(call, option->name, integer_cell(ns));
	return 0;
}

int parse_duration_option(struct invocation *call, const struct option_spec *option,
			  const char *text, struct error *err)
{
	int64_t ns;

	if (!parse_duration(text, &ns))
		return error_usage(err,
				   "--%s takes a number with a unit of ns, us, ms or s, not '%s'",
				   option->name, text);
	parameter_set(call, option->name, integer_cell(ns));
	return 0;
}

int parse_ids_option(struct invocation *call, const struct option_spec *option, const char *text,
		     struct error *err)
{
	char *rest = arena_strdup(&call->arena, text);
	SCOPED(buffer_free) struct buffer ids = { 0 };

	for (int64_t id; rest;) {
		if (!parse_integer(strsep(&rest, ","), &id) || id < 0)
			return error_usage(err, "--%s takes numbers between commas, not '%s'",
					   option->name, text);
		buffer_printf(&ids, "%s%lld", ids.size ? "," : "", (long long)id);
	}
	parameter_append(call, option->name, buffer_text(&ids), false);
	return 0;
}

int parse_ranges_option(struct invocation *call, const struct option_spec *option, const char *text,
			struct error *err)
{
	SCOPED(buffer_free) struct buffer numbers = { 0 };
	struct cpu_list list;

	if (!parse_cpu_list(text, &list))
		return error_usage(err,
				   "--%s takes numbers and ranges, such as 0,120-129, not '%s'",
				   option->name, text);
	for (int number = 0; number <= list.highest; number++)
		if (cpu_list_has(&list, number))
			buffer_printf(&numbers, "%s%d", numbers.size ? "," : "", number);
	parameter_set(call, option->name,
		      text_cell(arena_printf(&call->arena, "[%s]", buffer_text(&numbers))));
	return 0;
}

/* The filters read every name from `names`. Released query files know only `name`, the first. */
int parse_name_option(struct invocation *call, const struct option_spec *option, const char *text,
		      struct error *err)
{
	const char *first = parameter_text(call, option->name);

	(void)err;
	if (!first)
		parameter_set(call, option->name, text_cell(text));
	else if (strcmp(first, text) != 0)
		parameter_set(call, "several_names", integer_cell(1));
	parameter_append(call, "names", text, true);
	return 0;
}

static int parse_events(struct invocation *call, const struct option_spec *option, const char *text,
			struct error *err)
{
	char *event = arena_strdup(&call->arena, text);
	bool in_terms = false; /* between the slashes of cpu/event=1,umask=2/ */

	if (!*event)
		return error_usage(err, "-e names no event");
	for (char *at = event; *at; at++) {
		in_terms ^= *at == '/';
		if (*at != ',' || in_terms)
			continue;
		*at = '\0';
		parameter_append(call, option->name, event, true);
		event = at + 1;
	}
	parameter_append(call, option->name, event, true);
	return 0;
}

int parse_choice_option(struct invocation *call, const struct option_spec *option, const char *text,
			struct error *err)
{
	struct suggestion suggestion = { .typed = text };

	for (char *rest = arena_strdup(&call->arena, option->value_name); rest;)
		suggestion_offer(&suggestion, strsep(&rest, "|"));
	if (suggestion.best && !strcmp(suggestion.best, text)) {
		buffer_free(&suggestion.all);
		parameter_set(call, option->name, text_cell(text));
		return 0;
	}
	suggestion_explain(&suggestion, "value", err);
	error_format_prefix(err, "--%s", option->name);
	return error_as_usage(err);
}

int parse_input_option(struct invocation *call, const struct option_spec *option, const char *text,
		       struct error *err)
{
	(void)option;
	if (parameter_find(call, "input"))
		return error_usage(err, "two inputs: '%s' and '%s'", parameter_text(call, "input"),
				   text);
	parameter_set(call, "input", text_cell(text));
	return 0;
}

static int parse_cpus(struct invocation *call, const struct option_spec *option, const char *text,
		      struct error *err)
{
	struct cpu_list *cpus = arena_alloc(&call->arena, sizeof(*cpus));

	(void)option;
	*cpus = call->selection.cpus ? *call->selection.cpus : (struct cpu_list){ .highest = -1 };
	if (!parse_more_cpus(text, cpus))
		return error_usage(err, "-C takes CPU numbers and ranges, such as 0,2-5, not '%s'",
				   text);
	call->selection.cpus = cpus;
	parameter_set(call, "highest_cpu", integer_cell(cpus->highest));
	return 0;
}

static int parse_architecture(struct invocation *call, const struct option_spec *option,
			      const char *text, struct error *err)
{
	struct suggestion suggestion = { .typed = text };

	if (architecture_find(text)) {
		parameter_set(call, option->name, text_cell(text));
		return 0;
	}
	for (size_t i = 0; i < architecture_count; i++)
		suggestion_offer(&suggestion, architectures[i].name);
	suggestion_explain(&suggestion, "architecture", err);
	return error_as_usage(err);
}

static int parse_format_flag(struct invocation *call, const struct option_spec *option,
			     const char *text, struct error *err)
{
	(void)text;
	(void)err;
	parameter_set(call, "format", text_cell(option->name));
	return 0;
}

/* A number is typed as SQL would type it, so a kernel address keeps its bit pattern. */
static struct cell value_of(const char *name, const char *text)
{
	size_t hex_digits =
		strncasecmp(text, "0x", 2) ? 0 : strspn(text + 2, "0123456789abcdefABCDEF");
	int64_t integer;
	char *end;

	if (hex_digits && hex_digits <= 16 && !text[2 + hex_digits])
		return integer_cell((int64_t)strtoull(text, NULL, 16));
	if (parse_integer(text, &integer))
		return integer_cell(integer);
	if (parse_plain_duration(text + (*text == '-'), &integer))
		return integer_cell(*text == '-' ? -integer : integer);
	if (!isdigit((unsigned char)text[*text == '-']))
		return text_cell(text);

	struct cell real = { .type = CELL_REAL, .real = strtod(text, &end) };

	if (!*end && !hex_digits)
		return real;
	/* In SQL any number is less than any text, so a mistyped unit would pass unseen. */
	message(MESSAGE_NOTE, ":%s is the text '%s', not a number or a duration such as 1.5ms",
		name, text);
	return text_cell(text);
}

int parse_literal_option(struct invocation *call, const struct option_spec *option,
			 const char *text, struct error *err)
{
	(void)err;
	parameter_set(call, option->name, value_of(option->name, text));
	return 0;
}

static int parse_parameter(struct invocation *call, const struct option_spec *option,
			   const char *text, struct error *err)
{
	char *value = arena_strdup(&call->arena, text + strspn(text, ":@$"));
	const char *name = strsep(&value, "=");

	if (!value || !*name)
		return error_usage(err, "--%s takes NAME=VALUE, not '%s'", option->name, text);
	parameter_table_put(&call->parameters.overrides, name, value_of(name, value));
	return 0;
}

const struct option_spec class_option = { "kwork", 'k', "CLASSES", parse_classes_option,
					  "only these classes of work, or all" };
const struct option_spec raise_option = {
	"raise", 0, "first|last", parse_choice_option,
	"time a softirq's delay from its first raise (the default), or from its last as perf does"
};
const struct option_spec name_option = { "name", 'n', "NAME", parse_name_option,
					 "only what has this name, or else this label or pattern" };
const struct option_spec event_option = {
	"event", 'e', "EVENTS", parse_events,
	"only these events, between commas; * and ? match as in a shell"
};
const struct option_spec pid_option = { "pid", 'p', "PIDS", parse_ids_option,
					"only these processes" };
const struct option_spec tid_option = { "tid", 't', "TIDS", parse_ids_option,
					"only these threads" };
const struct option_spec output_option = { "output", 'o', "FILE", NULL,
					   "write there, not to standard output" };

static const struct {
	unsigned trait; /* 0 if every command has the option */
	const struct option_spec *option;
} shared_options[] = {
	{ SELECTS, OPTION("time", 0, "START,END", parse_window_option,
			  "only this window: 8.1,8.25 in the trace's seconds, +2s,+150ms from its "
			  "start, 10%/2, or dates; either side may be empty") },
	{ SELECTS, OPTION("cpu", 'C', "CPUS", parse_cpus, "only these CPUs, such as 0,2-5") },
	{ RUNS_QUERY, OPTION("sort", 's', "KEYS", NULL, "sort by these keys, between commas") },
	{ RUNS_QUERY, OPTION("query-file", 0, "FILE", NULL, "run the SQL in this file") },
	{ RUNS_QUERY, OPTION("param", 0, "NAME=VALUE", parse_parameter, "set :NAME in the SQL") },
	{ WRITES_ROWS, &output_option },
	{ WRITES_ROWS,
	  OPTION("format", 0, "text|csv|json", parse_choice_option, "how to write rows") },
	{ WRITES_ROWS, OPTION("csv", 0, NULL, parse_format_flag, "short for --format csv") },
	{ WRITES_ROWS, OPTION("json", 0, NULL, parse_format_flag, "short for --format json") },
	{ WRITES_ROWS, OPTION("no-formula-guard", 0, NULL, NULL,
			      "in CSV, put no ' before text that looks like a formula") },
	{ READS_TRACE, OPTION("input", 'i', "FILE", parse_input_option,
			      "the trace or database; - for standard input") },
	{ READS_TRACE, OPTION("kallsyms", 0, "FILE", NULL, "the traced boot's /proc/kallsyms") },
	{ READS_TRACE, OPTION("vmlinux", 0, "FILE", NULL, "the traced kernel, with symbols") },
	{ READS_TRACE, OPTION("symfs", 0, "FOLDER", NULL, "a copy of the target's root folder") },
	{ READS_TRACE,
	  OPTION("formats-from", 0, "PATH", NULL,
		 "take missing event formats from a tracefs folder or another trace") },
	{ READS_TRACE, OPTION("arch", 0, "NAME", parse_architecture,
			      "the traced machine, such as arm64, for the names of syscalls") },
	{ READS_TRACE, OPTION("strict", 0, NULL, NULL, "fail on a damaged trace; do not salvage") },
	{ READS_TRACE,
	  OPTION("dump-raw-trace", 'D', NULL, NULL, "first print each event's bytes") },
	{ READS_TRACE,
	  OPTION("verbose", 'v', NULL, NULL, "say what is loaded, and how long it takes") },
	{ READS_TRACE, OPTION("force", 'f', NULL, NULL,
			      "accepted for perf's sake; a file's owner is never checked") },
	{ 0, OPTION("help", 'h', NULL, NULL, "show this help") },
	{ 0, OPTION("version", 0, NULL, NULL, "show the version") },
};

_Static_assert(ARRAY_SIZE(shared_options) < MOST_SHARED_OPTIONS, "raise MOST_SHARED_OPTIONS");

bool option_name_is_reserved(const char *name)
{
	static const char *const parameters[] = {
		"text", "from-ns", "to-ns", "highest-cpu", "names",	   "several-names",
		"pair", "pair-by", "live",  "use-bpf",	   "in-intervals",
	};

	for (size_t i = 0; i < ARRAY_SIZE(parameters); i++)
		if (parameter_names_equal(parameters[i], name))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(shared_options); i++)
		if (parameter_names_equal(shared_options[i].option->name, name))
			return true;
	return false;
}

bool option_names_input(const struct option_spec *option)
{
	const char *value = option->value_name ?: "";

	return (!strcmp(value, "FILE") || !strcmp(value, "PATH")) && option != &output_option;
}

bool has_own_option(const struct command *command, const char *name)
{
	for (size_t i = 0; i < MOST_OWN_OPTIONS && command->options[i]; i++)
		if (parameter_names_equal(command->options[i]->name, name))
			return true;
	return false;
}

const struct option_spec *next_option(const struct command *command, size_t *at)
{
	if (*at < MOST_OWN_OPTIONS && command->options[*at])
		return command->options[(*at)++];
	for (*at = MAX(*at, MOST_OWN_OPTIONS);
	     *at < MOST_OWN_OPTIONS + ARRAY_SIZE(shared_options);) {
		__typeof__(shared_options[0]) *shared = &shared_options[(*at)++ - MOST_OWN_OPTIONS];

		if ((command->traits & shared->trait) == shared->trait &&
		    !has_own_option(command, shared->option->name))
			return shared->option;
	}
	return NULL;
}
