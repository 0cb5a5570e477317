#include "record/options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/options.h"

#define SMALLEST_BUFFER (4U << 10)
#define LARGEST_BUFFER (UINT64_C(1) << 40)
#define SHORTEST_INTERVAL_NS 1000000
/* Each firing rewrites the file, with all the earlier ones in it. */
#define MOST_FIRINGS 100
#define HIGHEST_STATUS 255
#define HIGHEST_ZLIB_LEVEL 9
#define HIGHEST_ZSTD_LEVEL 19

/* An option's code is its letter, or one of these if it has none. */
enum {
	OPTION_BACKEND = 256,
	OPTION_CLOCK,
	OPTION_COMMAND_ONLY,
	OPTION_COMPRESSION,
	OPTION_DRY_RUN,
	OPTION_FILTER,
	OPTION_FUNCTION,
	OPTION_INTERVAL,
	OPTION_LIST,
	OPTION_NO_HISTOGRAMS,
	OPTION_RECOVER,
	OPTION_RING,
	OPTION_STATUS_IF_FIRED,
	OPTION_SYNC,
	OPTION_SYSFS,
	OPTION_TIMES,
	OPTION_TRACEFS,
	OPTION_TRIGGER,
};

/* A row with only `help` is a heading. */
static const struct option_row {
	int code;
	const char *name;
	const char *argument;
	const char *help;
} rows[] = {
	{ .help = "What to record" },
	{ 'k', "kwork", "CLASSES", "classes, or none (default: all, which is the usual ones)" },
	{ OPTION_FUNCTION, "function", "GLOBS",
	  "add the class function, for these kernel functions" },
	{ 'e', "event", "EVENTS", "add tracepoints, software or PMU events, or {groups}:S" },
	{ OPTION_FILTER, "filter", "EXPR", "a kernel filter for the tracepoints of the last -e" },
	{ 'F', "freq", "HZ", "sample software and PMU events at this rate" },
	{ 'c', "count", "N", "or once in N occurrences" },
	{ OPTION_INTERVAL, "interval", "SECONDS",
	  "read counted events or sums this often (default 1)" },
	{ 'g', "call-graph", NULL, "record a call chain with each event" },
	{ 'a', "all-cpus", NULL, "record the whole system (the default)" },
	{ 'C', "cpu", "LIST", "only these CPUs, such as 0,2-3" },
	{ 'p', "pid", "LIST", "only these processes and their new children" },
	{ OPTION_COMMAND_ONLY, "command-only", NULL, "only COMMAND and its children" },
	{ 'd', "duration", "SECONDS", "stop after this long" },
	{ .help = "How to record" },
	{ OPTION_BACKEND, "backend", "NAME", "ftrace or perf (default: ftrace if it will do)" },
	{ 'b', "use-bpf", NULL, "sum in the kernel, and save only each interval's sums" },
	{ OPTION_NO_HISTOGRAMS, "no-histograms", NULL,
	  "with -b, keep no histograms and time no waits" },
	{ 'm', "buffer-size", "SIZE", "the kernel's buffer for each CPU (default 8M)" },
	{ OPTION_RING, "ring", "SIZE", "keep the latest events in RAM until SIGUSR2 or the end" },
	{ OPTION_TRIGGER, "trigger", "LIMIT", "end a --ring at a spike: 'softirq.delay>2ms'" },
	{ OPTION_TIMES, "times", "N", "save the ring at each spike, and end at the Nth" },
	{ OPTION_STATUS_IF_FIRED, "status-if-fired", "N", "exit with N if a trigger fired" },
	{ OPTION_CLOCK, "clock", "NAME", "the clock of time stamps (default mono)" },
	{ OPTION_TRACEFS, "tracefs", "DIR", "where tracefs is" },
	{ OPTION_SYSFS, "sysfs", "DIR", "where sysfs is (default /sys)" },
	{ .help = "Output" },
	{ 'o', "output", "FILE", "default trace.dat or perf.data; - streams to stdout" },
	{ OPTION_COMPRESSION, "compression", "NAME", "zstd (default), zlib or none" },
	{ 'z', "compression-level", "N",
	  "1 to 19; for zlib, to 9. The default is 1, and 3 for perf.data" },
	{ OPTION_SYNC, "sync", NULL, "force each write to disk, to survive a power cut" },
	{ 'q', "quiet", NULL, "print only errors and warnings" },
	{ .help = "In place of recording" },
	{ OPTION_LIST, "list", NULL, "list the events that match PATTERN" },
	{ OPTION_DRY_RUN, "dry-run", NULL, "print the back end and the events that it would use" },
	{ OPTION_RECOVER, "recover", "FILE",
	  "make a standard file of a stream or a killed recording" },
	{ 'h', "help", NULL, "print this help" },
	{ 'V', "version", NULL, "print the version" },
};

static struct option_form form_of(const struct option_row *row)
{
	return (struct option_form){ row->name, (char)(row->code < OPTION_BACKEND ? row->code : 0),
				     row->argument, row->help };
}

int options_print_help(struct error *err)
{
	static struct sink sink;
	SCOPED(buffer_free) struct buffer classes = { 0 };

	sink_start(&sink, STDOUT_FILENO, "cannot write to standard output");
	sink_put_text(
		&sink,
		"Usage: kwork-record [OPTION]... [-- COMMAND [ARGUMENT]...]\n"
		"       kwork-record --list [PATTERN]\n"
		"Record kernel events until COMMAND ends, or until Ctrl-C, for kwork-analyze.\n");
	for (const struct option_row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		struct option_form form = form_of(row);

		if (row->name)
			option_put_help(&sink, &form, NULL);
		else
			sink_printf(&sink, "\n%s:\n", row->help);
	}
	class_put_choices(&classes, USE_RECORDING, " ");
	sink_printf(&sink, "\nClasses: %s\nA SIZE ends in K, M or G. See kwork-record(1).\n",
		    buffer_text(&classes));
	return sink_flush(&sink, err);
}

static int take_size(const char *text, uint64_t *size, struct error *err)
{
	static const char units[] = "KkMmGg";
	char *end;
	uint64_t number = strtoull(text, &end, 10);
	const char *unit = *end ? strchr(units, *end) : NULL;

	if (*text < '0' || *text > '9' || (*end && !unit) ||
	    (unit && end[1] && strcmp(end + 1, "B") != 0 && strcmp(end + 1, "iB") != 0))
		return error_set(err, "'%s' is not a size, such as 512K or 16M", text);

	unsigned shift = unit ? 10 * (unsigned)((unit - units) / 2 + 1) : 0;

	if (number > LARGEST_BUFFER >> shift || number << shift < SMALLEST_BUFFER)
		return error_set(err, "'%s' is outside 4K to 1024G; a bare number is bytes", text);
	*size = number << shift;
	return 0;
}

static int take_positive(const char *text, int64_t most, uint64_t *value, struct error *err)
{
	int64_t number;

	if (!parse_integer(text, &number) || number < 1 || number > most)
		return error_set(err, "'%s' is not a number from 1 to %" PRId64, text, most);
	*value = (uint64_t)number;
	return 0;
}

static int take_time(const char *text, int64_t *ns, struct error *err)
{
	if (!parse_seconds_or_duration(text, ns) || *ns <= 0)
		return error_set(err, "'%s' is not a time above 0, such as 5, 0.5 or 200ms", text);
	return 0;
}

static int take_pids(struct options *options, const char *list, struct error *err)
{
	SCOPED(scoped_free) char *copy = allocated(strdup(list));
	uint64_t pid;

	for (char *rest = copy; rest;) {
		if (take_positive(strsep(&rest, ","), INT32_MAX, &pid, err) < 0)
			return -1;
		*array_push(&options->pids) = (int32_t)pid;
	}
	return 0;
}

static int take_functions(struct options *options, const char *list, struct error *err)
{
	size_t before = options->functions.count;

	for (char *rest = arena_strdup(&options->arena, list); rest;) {
		const char *glob = strsep(&rest, ", \t\n"), *colon = strchr(glob, ':');

		/* To the kernel these are a removal, an index, or a command like traceoff. */
		if (*glob == '!' || (*glob && !glob[strspn(glob, "0123456789")]) ||
		    (colon && strncmp(colon, ":mod:", strlen(":mod:")) != 0))
			return error_set(err, "'%s' is not a name, a glob or GLOB:mod:MODULE",
					 glob);
		if (*glob)
			*array_push(&options->functions) = glob;
	}
	return options->functions.count > before ? 0 : error_set(err, "it names no function");
}

static int take_filter(struct options *options, const char *text, struct error *err)
{
	if (!options->events.count || options->events.items[options->events.count - 1].filter)
		return error_set(err, "each filter must follow an -e of its own");
	options->events.items[options->events.count - 1].filter = text;
	return 0;
}

static int take_option(struct options *options, int code, const char *text, struct error *err)
{
	uint64_t level;

	switch (code) {
	case 'k':
		options->classes_given = true;
		return class_list_parse(&options->classes, text, USE_RECORDING, err);
	case 'e':
		array_push(&options->events)->text = text;
		return 0;
	case OPTION_FILTER:
		return take_filter(options, text, err);
	case OPTION_FUNCTION:
		return take_functions(options, text, err);
	case OPTION_COMMAND_ONLY:
		options->command_only = true;
		return 0;
	case 'F':
		return take_positive(text, INT32_MAX, &options->frequency, err);
	case 'c':
		return take_positive(text, INT64_MAX, &options->period, err);
	case OPTION_INTERVAL:
		return take_time(text, &options->interval_ns, err);
	case 'g':
		options->stacks = true;
		return 0;
	case 'C':
		if (!parse_more_cpus(text, &options->cpus))
			return error_set(err, "'%s' is not a list of CPUs, such as 0,2-3", text);
		return 0;
	case 'p':
		return take_pids(options, text, err);
	case 'd':
		return take_time(text, &options->duration_ns, err);
	case OPTION_BACKEND:
		options->backend = text;
		if (strcmp(text, "ftrace") != 0 && strcmp(text, "perf") != 0)
			return error_set(err, "'%s' is neither ftrace nor perf", text);
		return 0;
	case 'm':
		return take_size(text, &options->buffer_size, err);
	case OPTION_RING:
		return take_size(text, &options->ring_size, err);
	case 'b':
		options->sums = true;
		return 0;
	case OPTION_TRIGGER:
		if (options->trigger_count == MOST_TRIGGERS)
			return error_set(err, "%d is the most", MOST_TRIGGERS);
		return trigger_parse(&options->triggers[options->trigger_count++], text, err);
	case OPTION_NO_HISTOGRAMS:
		options->no_histograms = true;
		return 0;
	case OPTION_TIMES:
		return take_positive(text, MOST_FIRINGS, &options->firings, err);
	case OPTION_STATUS_IF_FIRED:
		return take_positive(text, HIGHEST_STATUS, &options->status_if_fired, err);
	case OPTION_CLOCK:
		options->clock = text;
		return 0;
	case OPTION_TRACEFS:
		options->tracefs = text;
		return 0;
	case OPTION_SYSFS:
		options->sysfs = text;
		return 0;
	case 'o':
		options->output = text;
		return *text ? 0 : error_set(err, "the name is empty");
	case OPTION_COMPRESSION:
		if (!compression_from_name(text, &options->compression))
			return error_set(err, "'%s' is not zstd, zlib or none", text);
		return 0;
	case 'z':
		if (take_positive(text, HIGHEST_ZSTD_LEVEL, &level, err) < 0)
			return -1;
		options->level = (int)level;
		return 0;
	case OPTION_SYNC:
		options->sync = true;
		return 0;
	case 'q':
		options->quiet = true;
		return 0;
	case OPTION_LIST:
		options->action = ACTION_LIST;
		return 0;
	case OPTION_DRY_RUN:
		options->action = ACTION_DRY_RUN;
		return 0;
	case OPTION_RECOVER:
		options->action = ACTION_RECOVER;
		options->recover_path = text;
		return 0;
	case 'h':
		options->action = ACTION_HELP;
		return 0;
	case 'V':
		options->action = ACTION_VERSION;
		return 0;
	default:
		return 0;
	}
}

static int check_combination(const struct options *options, struct error *err)
{
	if (options->frequency && options->period)
		return error_set(err, "give either -F or -c, not both");
	if (options->ring_size && options->buffer_size)
		return error_set(err, "--ring sets the size of the buffers: leave out -m");
	if (options->compression == COMPRESSION_ZLIB && options->level > HIGHEST_ZLIB_LEVEL)
		return error_set(err, "zlib's highest level is %d", HIGHEST_ZLIB_LEVEL);
	if (options->interval_ns < SHORTEST_INTERVAL_NS)
		return error_set(err, "--interval: the shortest is 1ms");
	if (options->classes_given && !options->classes.count && !options->events.count &&
	    !options->functions.count)
		return error_set(err, "-k none leaves nothing to record: add events with -e");
	if (options->command_only && !options->command)
		return error_set(err, "--command-only needs a command, after --");
	if (options->command_only && (options->sums || options->trigger_count))
		return error_set(
			err, "-b and --trigger watch the whole system: leave out --command-only");
	if (options->functions.count && options->sums)
		return error_set(err, "-b cannot sum functions: leave out -b");
	if (options->command && options->action == ACTION_RECOVER)
		return error_set(err, "--recover takes one file and no command");
	return 0;
}

static int settle_bpf(struct options *options, struct error *err)
{
	if (options->trigger_count && !options->ring_size)
		return error_set(err,
				 "--trigger stops a ring: give its size too, such as --ring 64M");
	if ((options->firings || options->status_if_fired) && !options->trigger_count)
		return error_set(err, "--times and --status-if-fired need a --trigger");
	if (options->no_histograms && !options->sums)
		return error_set(err, "--no-histograms needs -b");
	if ((options->sums || options->trigger_count) && strcmp(options->clock, "mono") != 0)
		return error_set(err, "-b and --trigger use the clock mono: leave out --clock");
	if (options->trigger_count && options->pids.count)
		return error_set(err, "--trigger watches the whole system: leave out -p");
	if (!options->sums)
		return 0;
	if (options->events.count || options->stacks || options->ring_size || options->backend)
		return error_set(err, "-b keeps no events: leave out -e, -g, --ring and --backend");
	if (options->pids.count)
		return error_set(err, "-b sums the whole system: give -p to the report");
	if (options->classes.named_span)
		return error_set(err, "-b cannot sum %s, which holds no CPU: leave out -b",
				 options->classes.named_span->name);
	/* Self times need the switches, also if ftrace has to stand in. */
	array_push(&options->events)->text = "sched:sched_switch";
	return 0;
}

/* Options stop at the command, since those after it are the command's own. */
static int scan(struct options *options, struct option_scanner *scanner, struct error *err)
{
	for (int result; (result = scanner_next(scanner, err)) != SCAN_END;) {
		if (result == SCAN_OPTION) {
			if (take_option(options, rows[scanner->id].code, scanner->text, err) < 0)
				return error_prefix(err, "--%s", rows[scanner->id].name);
		} else if (result != SCAN_OPERAND) {
			return -1;
		} else if (options->action != ACTION_LIST) {
			options->command = scanner->argv + scanner->position;
			break;
		} else if (options->list_pattern) {
			return error_set(err, "--list takes one pattern");
		} else {
			options->list_pattern = scanner->text;
		}
	}
	return 0;
}

int options_parse(struct options *options, int argc, char **argv, struct error *err)
{
	SCOPED(scanner_free) struct option_scanner scanner = { .argc = argc, .argv = argv };

	*options = (struct options){
		.cpus.highest = -1,
		.clock = "mono",
		.interval_ns = NS_PER_SECOND,
		.compression = COMPRESSION_ZSTD,
		.sysfs = "/sys",
		.argv = argv,
	};
	for (int i = 0; i < (int)ARRAY_SIZE(rows); i++) {
		struct option_form form = form_of(&rows[i]);

		if (form.name)
			scanner_add(&scanner, &form, i);
	}
	if (scan(options, &scanner, err) < 0 || check_combination(options, err) < 0)
		return -1;
	return settle_bpf(options, err);
}

void options_free(struct options *options)
{
	free(options->events.items);
	free(options->functions.items);
	free(options->pids.items);
	arena_free(&options->arena);
}
