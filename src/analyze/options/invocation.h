/* What the user asked for: a command, its operands, and its options as named parameters. */
#pragma once

#include "base/selection.h"
#include "output/rows.h"

/* What a command returns, besides 0 and -1. With the first, an error is set. */
#define WRONG_USAGE (-2)
#define CHECK_BREACHED 3

#define usage_error(err, ...) (error_format(err, __VA_ARGS__), WRONG_USAGE)

struct invocation;

/* An option's value becomes the parameter of its name, with _ for -, and SQL sees it as :name. */
struct option_spec {
	const char *name;
	char letter; /* or 0 */
	const char
		*value_name; /* NULL for a flag. A letter or name has one arity in all commands */
	/* NULL keeps a value as text, and counts a flag. Gives 0, -1 or WRONG_USAGE. */
	int (*parse)(struct invocation *call, const struct option_spec *option, const char *text,
		     struct error *err);
	const char *help;
};

/* Which sets of shared options a command takes. */
enum {
	READS_TRACE = 1, /* -i, --strict, symbols and so on */
	SELECTS = 2,	 /* --time and -C */
	WRITES_ROWS = 4, /* -o, --format */
	RUNS_QUERY = 8,	 /* -s, --query-file, --param */
	IS_REPORT = READS_TRACE | SELECTS | WRITES_ROWS | RUNS_QUERY,
};

#define MOST_OWN_OPTIONS 24

struct command {
	const char *name;
	const char *operands; /* for the help */
	size_t most_operands;
	const char *summary;
	const char *example;
	int (*run)(struct invocation *call, struct error *err);
	unsigned traits;
	/* These go before the shared ones of the same letter or name. */
	const struct option_spec *options[MOST_OWN_OPTIONS];
};

struct parameter {
	const char *name;
	struct cell value;
};

struct invocation {
	const struct command *command;
	ARRAY(const char *) operands;
	ARRAY(struct parameter) parameters;
	ARRAY(struct parameter)
	users_parameters; /* from --param: for SQL alone, and the last wins */
	struct selection selection;
	struct arena arena;
};

/* Adds or replaces. Text must last as long as @call. */
int parameter_set(struct invocation *call, const char *name, struct cell value, struct error *err);
/* NULL if it is not set. */
const struct cell *parameter_find(const struct invocation *call, const char *name);
/* The same as SQL sees it: the user's own parameter of that name goes first. */
const struct cell *parameter_for_sql(const struct invocation *call, const char *name);
const char *parameter_text(const struct invocation *call, const char *name);
int64_t parameter_integer(const struct invocation *call, const char *name, int64_t otherwise);
/* Set, and not 0. */
bool parameter_is_on(const struct invocation *call, const char *name);
struct row_style invocation_row_style(const struct invocation *call);
void invocation_free(struct invocation *call);
