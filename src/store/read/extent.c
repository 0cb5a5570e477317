#include "store/read/extent.h"

#include "base/limits.h"
#include "formats/summary/summary.h"
#include "store/read/database.h"

int extent_of_database(struct extent *extent, sqlite3 *db, struct error *err)
{
	SCOPED_STATEMENT *row =
		sql_prepare(db, err, "SELECT %s, %s, %s, 'date' NOT IN (SELECT key FROM meta)",
			    SQL_META("first_ns"), SQL_META("last_ns"), SQL_META("wall_offset_ns"));
	int64_t *values[] = { &extent->first_ns, &extent->last_ns, &extent->wall_offset_ns };

	if (sql_step(row, err) < 0)
		return -1;
	extent->is_old_import = sqlite3_column_int(row, ARRAY_SIZE(values));
	/* Someone may have edited the file, and sums of times must not overflow. */
	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		int64_t value = sql_integer(row, (int)i);

		*values[i] = value > -LIMIT_TIME && value < LIMIT_TIME ? value : NO_VALUE;
	}
	return 0;
}

/* With no needs, a raw trace is loaded into the small tables alone. */
static int read_through(struct extent *extent, const struct input *input,
			const struct trace_options *reading, struct error *err)
{
	const struct load_options options = { .trace = *reading, .selection = SELECT_EVERYTHING };
	SCOPED(needs_free) struct needs needs = { .reads_no_view = true };
	SCOPED(database_close) struct database database = { 0 };

	if (database_open(&database, input, &options, &needs, err) < 0)
		return -1;
	if (extent_of_database(extent, database.db, err) < 0)
		return error_prefix(err, "%s", input->name);
	return 0;
}

/* As in the model, gaps and the records that only name a task or a mapping do not count. */
static int read_start(struct extent *extent, const struct input *input,
		      const struct trace_options *reading, struct error *err)
{
	struct trace *trace = trace_open(input, reading, err);
	struct event event;
	int status = 0;

	if (!trace)
		return -1;
	extent->wall_offset_ns = trace_wall_offset(&trace->info);
	while (extent->first_ns == NO_VALUE && (status = trace_next(trace, &event, err)) > 0)
		if (event.kind == EVENT_SAMPLE || event.kind == EVENT_SWITCH)
			extent->first_ns =
				event.time >= 0 && event.time < LIMIT_TIME ? event.time : 0;
	trace_close(trace);
	return MIN(status, 0);
}

int extent_read(struct extent *extent, const struct input *input,
		const struct trace_options *options, bool wants_end, struct error *err)
{
	*extent = (struct extent){ NO_VALUE, NO_VALUE, NO_VALUE, false };
	if (wants_end || input_is_database(input) || summary_probe(input->head, input->head_size))
		return read_through(extent, input, options, err);
	return read_start(extent, input, options, err);
}
