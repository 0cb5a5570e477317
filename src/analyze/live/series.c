#include "analyze/live/series.h"

#include <time.h>

#include "analyze/io/report.h"
#include "report/statement.h"

static int64_t now_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static void put_time_of_day(struct sink *sink, int64_t monotonic_ns)
{
	time_t seconds =
		(now_on(CLOCK_REALTIME) - now_on(CLOCK_MONOTONIC) + monotonic_ns) / NS_PER_SECOND;
	struct tm local = { 0 };

	localtime_r(&seconds, &local);
	sink_printf(sink, "[%02d:%02d:%02d]\n", local.tm_hour, local.tm_min, local.tm_sec);
}

/* Finds the column of that name, or adds it after the first *@count. */
static size_t find_column(const char **names, size_t *count, const char *name)
{
	for (size_t i = 0; i < *count; i++)
		if (!strcmp(names[i], name))
			return i;
	names[*count] = name;
	return (*count)++;
}

static int start_writer(struct series *series, struct row_style style, sqlite3_stmt *statement,
			struct error *err)
{
	size_t count = series->own_columns = (size_t)sqlite3_column_count(statement);
	const char **names = arena_alloc(&series->arena, (count + 2) * sizeof(*names));

	series->row = arena_alloc(&series->arena, (count + 2) * sizeof(*series->row));
	if (!names || !series->row)
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		const char *name = sqlite3_column_name(statement, (int)i);

		names[i] = name ? arena_strdup(&series->arena, name) : NULL;
		if (!names[i])
			return error_no_memory(err);
	}
	series->start_column = find_column(names, &count, "start_ns");
	series->end_column = find_column(names, &count, "end_ns");
	if (row_writer_start(&series->writer, series->sink, style, NULL, names, count, err) < 0)
		return -1;
	series->names = names;
	return 0;
}

static int put_rows(const struct runner *runner, const struct section *section,
		    sqlite3_stmt *statement, struct error *err)
{
	struct series *series = runner->context;
	int status;

	(void)section;
	if (!sqlite3_column_count(statement))
		return sql_step(statement, err);
	if (!series->names && start_writer(series, runner->style, statement, err) < 0)
		return -1;
	if ((size_t)sqlite3_column_count(statement) != series->own_columns)
		return error_set(err, "with --interval, CSV and JSON take a query of one result");
	while ((status = sql_step(statement, err)) > 0) {
		for (size_t i = 0; i < series->own_columns; i++)
			series->row[i] = statement_cell(statement, (int)i);
		series->row[series->start_column] = integer_cell(series->start_ns);
		series->row[series->end_column] = integer_cell(series->end_ns);
		if (row_writer_put(&series->writer, series->row, err) < 0)
			return -1;
	}
	return status;
}

static bool ends_with_foot(const struct query *query)
{
	for (size_t i = query->sections.count; i-- > 0;)
		if (query->sections.items[i].kind == SECTION_ROWS)
			return query->sections.items[i].layout.foot;
	return false;
}

int series_add(struct series *series, struct session *session, int64_t start_ns, int64_t end_ns,
	       struct error *err)
{
	struct runner runner = report_runner(session, series->sink);
	bool is_text = runner.style.format == ROWS_TEXT;

	series->start_ns = start_ns;
	series->end_ns = end_ns;
	runner.context = series;
	if (is_text)
		put_time_of_day(series->sink, end_ns);
	else
		runner.take_rows = put_rows;
	if (runner_run(&runner, &session->query, err) < 0)
		return -1;
	if (is_text && !ends_with_foot(&session->query))
		sink_put_char(series->sink, '\n');
	return sink_flush(series->sink, err);
}

void series_finish(struct series *series)
{
	if (series->names)
		row_writer_finish(&series->writer, true);
	arena_free(&series->arena);
}
