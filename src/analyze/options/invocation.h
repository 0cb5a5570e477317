/* What the user asked for: a command, its operands, and its options as named parameters. */
#pragma once

#include "base/containers/arena.h"
#include "base/selection.h"
#include "output/rows.h"
#include "report/parameters.h"

/* A command returns 0, CHECK_BREACHED, or -1 for an error, which becomes one of the other two. */
#define EXIT_FAILED 1
#define EXIT_USAGE 2
#define CHECK_BREACHED 3

struct invocation;

/* An option's value becomes the parameter of its name, with _ for -, and SQL sees it as :name. */
struct option_spec {
	/* Except for `parse`, the members are as in struct option_form. */
	const char *name;
	char letter;
	const char *value_name;
	/* Without it, a value is kept as text and a flag is counted. */
	int (*parse)(struct invocation *call, const struct option_spec *option, const char *text,
		     struct error *err);
	const char *help;
};

/* Each of the first four traits gives a command a set of shared options. */
enum {
	READS_TRACE = 1, /* -i, --strict, symbols and so on */
	SELECTS = 2,	 /* --time and -C */
	WRITES_ROWS = 4, /* -o, --format */
	RUNS_QUERY = 8,	 /* -s, --query-file, --param */
	IS_REPORT = READS_TRACE | SELECTS | WRITES_ROWS | RUNS_QUERY,
	WARNS_OF_CLOCK = 16, /* It runs on a clock that is not time, but says so. */
	RUNS_ON_EACH = 32,   /* Its last operand may be several traces, or a folder of them. */
};

#define MOST_OWN_OPTIONS 32

/* A flag of the perf command that a report follows, which here is absent or means something else.
 */
struct perf_flag {
	char letter;	  /* or 0 */
	const char *name; /* with its dashes, or NULL */
	const char *advice;
	const struct perf_flag *next;
};

/* Options of which a report must be given at least one. */
struct option_demand {
	const char *names[MOST_OWN_OPTIONS];
	size_t count;
	const char *message;
};

struct command {
	const char *name;
	const char *operands; /* how the help shows them */
	size_t most_operands;
	const char *summary;
	const char *example;
	int (*run)(struct invocation *call, struct error *err);
	unsigned traits;
	/* These go before the shared ones of the same letter or name. */
	const struct option_spec *options[MOST_OWN_OPTIONS];

	/* Only a report has the rest, which comes from its file. */
	const char *text;
	const char *path; /* NULL if the file is built in */
	const char *sort_keys, *live_events;
	const struct perf_flag *perf_flags;
	const struct option_demand *one_of; /* or NULL */
	int64_t order;
};

struct attached_file {
	const char *name, *path;
};

struct invocation {
	ARRAY(const struct command *) commands; /* listed only on demand */
	const struct command *command;
	ARRAY(const char *) operands;
	ARRAY(struct attached_file) attachments;
	struct parameters parameters;
	ARRAY(struct typed_time *) times; /* --time and the like; see time_options.h */
	struct selection selection;
	const char
		*one_of_several; /* In a job of fleet/several.c, this is the path of its trace. */
	int headlines_fd;	 /* That job replies here. */
	struct arena arena;
};

/* Adds or replaces an option's parameter. Text must last as long as @call. */
void parameter_set(struct invocation *call, const char *name, struct cell value);
/* Appends @item, as a string if @is_text, to the JSON array in the parameter. */
void parameter_append(struct invocation *call, const char *name, const char *item, bool is_text);
/* These give NULL or @otherwise if it is not set. */
const struct cell *parameter_find(const struct invocation *call, const char *name);
const char *parameter_text(const struct invocation *call, const char *name);
int64_t parameter_integer(const struct invocation *call, const char *name, int64_t otherwise);
/* Tells whether it is set, and is not 0. */
bool parameter_is_on(const struct invocation *call, const char *name);
/* Sets the parameters from_ns and to_ns from call->selection. */
void invocation_set_window(struct invocation *call);
struct row_style invocation_row_style(const struct invocation *call);
void invocation_free(struct invocation *call);
