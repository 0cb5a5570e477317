/* Writes the formats of viewers from the rows of pftrace.sql, perfetto.sql and folded.sql. */
#include "analyze/commands/for_viewers.h"

#include <fnmatch.h>
#include <unistd.h>

#include "analyze/io/destination.h"
#include "analyze/io/report.h"
#include "analyze/options/compression.h"
#include "convert/pftrace/pftrace.h"
#include "report/statement.h"

#define MOST_COLUMNS 32
#define ARGUMENT_PREFIX "arg_"
/* A pftrace is made to be sent on, and this level of zlib adds little to the time that it takes. */
#define PFTRACE_LEVEL 6

struct viewer_format {
	const char *query;
	const char *head, *foot;
	rows_taker *take_rows;
};

struct viewer_output {
	struct sink *sink;
	bool has_begun;
	struct pftrace pftrace;
};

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

/*
 * The format counts in microseconds, and decimals keep every nanosecond. Perfetto multiplies the
 * nearest double by 1000 and drops the fraction. Where that would fall short, one more digit lifts
 * it.
 */
static void put_microseconds(struct sink *sink, int64_t ns)
{
	sink_put_integer(sink, ns / 1000);
	sink_put_char(sink, '.');
	sink_put_digits(sink, (uint64_t)ns, 3);
	if ((int64_t)((double)ns / 1000 * 1000) < ns)
		sink_put_char(sink, '1');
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

static int put_trace_events(void *context, const struct section *section, sqlite3_stmt *statement,
			    struct error *err)
{
	struct viewer_output *output = context;
	int count = MIN(sqlite3_column_count(statement), MOST_COLUMNS);
	int status = sql_step(statement, err);
	enum column_role roles[MOST_COLUMNS];
	const char *keys[MOST_COLUMNS];

	(void)section;
	for (int i = 0; i < count; i++) {
		keys[i] = statement_column_name(statement, i);
		roles[i] = role_of(keys[i]);
		keys[i] += roles[i] == COLUMN_ARGUMENT ? strlen(ARGUMENT_PREFIX) : 0;
	}
	for (; status > 0 && !output->sink->failed; status = sql_step(statement, err)) {
		sink_put_text(output->sink, output->has_begun ? ",\n" : "\n");
		output->has_begun = true;
		put_trace_event(output->sink, statement, keys, roles, count);
	}
	return MIN(status, 0);
}

static int put_folded_stacks(void *context, const struct section *section, sqlite3_stmt *statement,
			     struct error *err)
{
	struct sink *sink = ((struct viewer_output *)context)->sink;
	int status;

	(void)section;
	while ((status = sql_step(statement, err)) > 0) {
		struct cell path = statement_cell(statement, 0);

		cell_put_text(sink, &path);
		sink_put_char(sink, ' ');
		sink_put_integer(sink, sqlite3_column_int64(statement, 1));
		sink_put_char(sink, '\n');
	}
	return status;
}

static int put_packets(void *context, const struct section *section, sqlite3_stmt *statement,
		       struct error *err)
{
	(void)section;
	return pftrace_write(&((struct viewer_output *)context)->pftrace, statement, err);
}

static enum compression compression_of_name(const struct invocation *call)
{
	const char *path = parameter_text(call, "output") ?: "-";

	return !fnmatch("*.gz", path, 0)    ? COMPRESSION_ZLIB
	       : !fnmatch("*.zst", path, 0) ? COMPRESSION_ZSTD
					    : COMPRESSION_NONE;
}

static int choose_compression(const struct invocation *call, const struct viewer_format *format,
			      struct compression_choice *choice, struct error *err)
{
	bool to_terminal =
		!strcmp(parameter_text(call, "output") ?: "-", "-") && isatty(STDOUT_FILENO);
	bool is_pftrace = format->take_rows == put_packets;
	enum compression implied = compression_of_name(call);

	if (is_pftrace && implied == COMPRESSION_NONE)
		implied = COMPRESSION_ZLIB;
	if (compression_choose(call, implied, choice, err) < 0)
		return -1;
	if (is_pftrace && !parameter_find(call, "compression_level"))
		choice->level = PFTRACE_LEVEL;
	if (to_terminal && is_pftrace)
		return error_usage(err, "a binary trace is not for a terminal; give -o FILE");
	if (to_terminal && choice->kind != COMPRESSION_NONE)
		return error_usage(err, "compressed data is not for a terminal; give -o FILE");
	if (choice->kind == COMPRESSION_ZSTD && format->take_rows != put_folded_stacks)
		return error_usage(err, "a trace for Perfetto takes --compression gzip or none");
	return 0;
}

static int convert(struct invocation *call, const struct viewer_format *format, struct error *err)
{
	SCOPED(session_close) struct session session = session_of(call);
	struct compression_choice compression;

	if (choose_compression(call, format, &compression, err) < 0)
		return -1;
	/* A refusal must come before the first byte of output. */
	if (report_open(&session, query_builtin_text(format->query), err) < 0 ||
	    report_check(&session, err) < 0)
		return -1;

	struct destination *out = destination_open(parameter_text(call, "output"), err);

	if (!out)
		return -1;

	struct viewer_output output = { .sink = &out->sink, .pftrace.packets.sink = &out->sink };
	struct runner runner = report_runner(&session, NULL);

	runner.take_rows = format->take_rows;
	runner.context = &output;
	/* Packets are compressed inside the file, unless its name promises gzip. */
	if (format->take_rows == put_packets && compression_of_name(call) == COMPRESSION_NONE)
		output.pftrace.packets.codec =
			(struct codec){ .kind = compression.kind, .level = compression.level };
	else
		destination_compress(out, compression);
	sink_put_text(&out->sink, format->head);

	int status = runner_run(&runner, &session.query, err);

	if (status == 0) {
		packets_flush(&output.pftrace.packets);
		sink_put_text(&out->sink, format->foot);
	}
	packets_free(&output.pftrace.packets);
	return destination_close(out, status, err);
}

int convert_to_pftrace(struct invocation *call, struct error *err)
{
	static const struct viewer_format format = { "pftrace", "", "", put_packets };

	return convert(call, &format, err);
}

int convert_to_perfetto(struct invocation *call, struct error *err)
{
	static const struct viewer_format format = {
		"perfetto", "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", "\n]}\n",
		put_trace_events
	};

	return convert(call, &format, err);
}

int convert_to_folded(struct invocation *call, struct error *err)
{
	static const struct viewer_format format = { "folded", "", "", put_folded_stacks };
	const char *weight = parameter_text(call, "weight");
	const char *kind = !weight || !strcmp(weight, "runtime") ? "by_runtime"
			   : !strcmp(weight, "wall")		 ? "by_wall"
			   : !strcmp(weight, "offcpu")		 ? "by_offcpu"
								 : "by_counter";

	parameter_set(call, kind, integer_cell(1));
	return convert(call, &format, err);
}
