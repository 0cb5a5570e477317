#include "analyze/commands/for_viewers.h"

#include <fnmatch.h>
#include <unistd.h>

#include "analyze/io/custom_rows.h"
#include "report/statement.h"

#define MOST_COLUMNS 32
#define ARGUMENT_PREFIX "arg_"

enum column_role {
	COLUMN_PLAIN,
	COLUMN_TIME,
	COLUMN_FLAG,
	COLUMN_ARGUMENT,
};

static enum column_role role_of(const char *name)
{
	if (!strcmp(name, "ts") || !strcmp(name, "dur"))
		return COLUMN_TIME;
	if (!strncmp(name, "flow_", 5))
		return COLUMN_FLAG;
	return strncmp(name, ARGUMENT_PREFIX, strlen(ARGUMENT_PREFIX)) != 0 ? COLUMN_PLAIN
									    : COLUMN_ARGUMENT;
}

/* The format counts in microseconds. Decimals keep every nanosecond. */
static void put_microseconds(struct sink *sink, int64_t ns)
{
	char fraction[4] = ".";

	sink_put_integer(sink, ns / 1000);
	digits_before(fraction + sizeof(fraction), (uint64_t)ns % 1000, 3);
	sink_put(sink, fraction, sizeof(fraction));
}

static void put_trace_event(struct sink *sink, sqlite3_stmt *statement, const char *const *keys,
			    const enum column_role *roles, int count)
{
	bool in_arguments = false;
	const char *before = "{\"";

	for (int i = 0; i < count; i++) {
		struct cell cell = statement_cell(statement, i);

		if (cell.type == CELL_NULL || (roles[i] == COLUMN_FLAG && !cell.integer))
			continue;
		sink_put_text(sink, before);
		before = ",\"";
		if (roles[i] == COLUMN_ARGUMENT && !in_arguments)
			sink_put_text(sink, "args\":{\"");
		in_arguments |= roles[i] == COLUMN_ARGUMENT;
		sink_put_text(sink, keys[i]);
		sink_put_text(sink, "\":");
		if (roles[i] == COLUMN_TIME && cell.type == CELL_INTEGER)
			put_microseconds(sink, MAX(cell.integer, 0));
		else if (roles[i] == COLUMN_FLAG)
			sink_put_text(sink, "true");
		else
			cell_put_json(sink, &cell);
	}
	sink_put_text(sink, in_arguments ? "}}" : "}");
}

static int put_trace_events(void *context, sqlite3_stmt *statement, struct sink *sink,
			    struct error *err)
{
	int count = MIN(sqlite3_column_count(statement), MOST_COLUMNS), status;
	enum column_role roles[MOST_COLUMNS];
	const char *keys[MOST_COLUMNS];
	bool *has_begun = context;

	/* The first step may prepare the statement again, which moves its names. */
	status = sql_step(statement, err);
	for (int i = 0; i < count; i++) {
		keys[i] = sqlite3_column_name(statement, i);
		if (!keys[i])
			return error_no_memory(err);
		roles[i] = role_of(keys[i]);
		keys[i] += roles[i] == COLUMN_ARGUMENT ? strlen(ARGUMENT_PREFIX) : 0;
	}
	for (; status > 0 && !sink->failed; status = sql_step(statement, err)) {
		sink_put_text(sink, *has_begun ? ",\n" : "\n");
		*has_begun = true;
		put_trace_event(sink, statement, keys, roles, count);
	}
	return MIN(status, 0);
}

static int put_folded_stacks(void *context, sqlite3_stmt *statement, struct sink *sink,
			     struct error *err)
{
	int status;

	(void)context;
	while ((status = sql_step(statement, err)) > 0) {
		struct cell path = statement_cell(statement, 0);

		cell_put_text(sink, &path);
		sink_put_char(sink, ' ');
		sink_put_integer(sink, sqlite3_column_int64(statement, 1));
		sink_put_char(sink, '\n');
	}
	return status;
}

static int choose_compression(const struct invocation *call, struct compression_choice *choice,
			      struct error *err)
{
	const char *path = parameter_text(call, "output");
	bool to_stdout = !path || !strcmp(path, "-");
	enum compression implied = to_stdout			? COMPRESSION_NONE
				   : !fnmatch("*.gz", path, 0)	? COMPRESSION_ZLIB
				   : !fnmatch("*.zst", path, 0) ? COMPRESSION_ZSTD
								: COMPRESSION_NONE;

	if (compression_choose(call, implied, choice, err) != 0)
		return WRONG_USAGE;
	if (choice->kind != COMPRESSION_NONE && to_stdout && isatty(STDOUT_FILENO))
		return usage_error(err, "compressed data is not for a terminal; give -o FILE");
	return 0;
}

int convert_to_perfetto(struct invocation *call, struct error *err)
{
	bool has_begun = false;
	struct custom_output output = {
		.query = "perfetto",
		.head = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[",
		.foot = "\n]}\n",
		.take = put_trace_events,
		.context = &has_begun,
	};

	if (choose_compression(call, &output.compression, err) != 0)
		return WRONG_USAGE;
	if (output.compression.kind == COMPRESSION_ZSTD)
		return usage_error(err, "a trace for Perfetto takes --compression gzip or none");
	return custom_rows_deliver(call, &output, err);
}

int convert_to_folded(struct invocation *call, struct error *err)
{
	const char *weight = parameter_text(call, "weight");
	const char *kind = !weight || !strcmp(weight, "runtime") ? "by_runtime"
			   : !strcmp(weight, "offcpu")		 ? "by_offcpu"
								 : "by_counter";
	struct custom_output output = {
		.query = "folded", .head = "", .foot = "", .take = put_folded_stacks
	};

	if (choose_compression(call, &output.compression, err) != 0)
		return WRONG_USAGE;
	if (parameter_set(call, kind, integer_cell(1), err) < 0)
		return -1;
	return custom_rows_deliver(call, &output, err);
}
