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

static int read_stored(struct extent *extent, const struct input *input, struct error *err)
{
	const struct load_options options = { .selection = SELECT_EVERYTHING };
	SCOPED(needs_free) struct needs needs = { 0 };
	SCOPED(database_close) struct database database = { 0 };

	if (database_open(&database, input, &options, &needs, err) < 0)
		return -1;
	return extent_of_database(extent, database.db, err) < 0
		       ? error_prefix(err, "%s", input->name)
		       : 0;
}

static void include(struct extent *extent, int64_t time)
{
	if (time < 0 || time >= LIMIT_TIME)
		time = 0;
	if (extent->first_ns == NO_VALUE)
		extent->first_ns = time;
	extent->last_ns = MAX(extent->last_ns, time);
}

static int read_intervals(struct extent *extent, struct trace *trace, struct error *err)
{
	struct summary_interval interval;
	int status;

	while ((status = summary_next_interval(trace, &interval, err)) > 0) {
		include(extent, interval.start);
		include(extent, interval.end);
	}
	return status < 0 ? error_prefix(err, "%s", trace->input->name) : 0;
}

/* As in the model, gaps and the records that only name a task or a mapping do not count. */
static int read_events(struct extent *extent, struct trace *trace, bool wants_end,
		       struct error *err)
{
	struct event event;
	int status = 0;

	while ((wants_end || extent->first_ns == NO_VALUE) &&
	       (status = trace_next(trace, &event, err)) > 0)
		if (event.kind == EVENT_SAMPLE || event.kind == EVENT_SWITCH)
			include(extent, event.time);
	if (!wants_end)
		extent->last_ns = NO_VALUE;
	return MIN(status, 0);
}

int extent_read(struct extent *extent, const struct input *input,
		const struct trace_options *options, bool wants_end, struct error *err)
{
	*extent = (struct extent){ NO_VALUE, NO_VALUE, NO_VALUE, false };
	if (input_is_database(input))
		return read_stored(extent, input, err);

	struct trace *trace = trace_open(input, options, err);

	if (!trace)
		return -1;

	int status = trace_is_summary(trace) ? read_intervals(extent, trace, err)
					     : read_events(extent, trace, wants_end, err);

	extent->wall_offset_ns = trace_wall_offset(&trace->info);
	trace_close(trace);
	return status;
}
