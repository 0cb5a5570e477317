#include "analyze/live/series.h"

#include <time.h>

#include "report/runner.h"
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

/* The column of that name, added after the first *@count if there is none. */
static size_t find_column(const char **names, size_t *count, const char *name)
{
	for (size_t i = 0; i < *count; i++)
		if (!strcmp(names[i], name))
			return i;
	names[*count] = name;
	return (*count)++;
}

static int start_writer(struct series *series, const struct invocation *call,
			sqlite3_stmt *statement, struct error *err)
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
	if (row_writer_start(&series->writer, series->sink, invocation_row_style(call), NULL, names,
			     count, err) < 0)
		return -1;
	series->names = names;
	return 0;
}

static int put_statement(struct series *series, sqlite3_stmt *statement, const int64_t span[2],
			 struct error *err)
{
	int status;

	if ((size_t)sqlite3_column_count(statement) != series->own_columns)
		return error_set(err, "with --interval, CSV and JSON take a query of one result");
	while ((status = sql_step(statement, err)) > 0) {
		for (size_t i = 0; i < series->own_columns; i++)
			series->row[i] = statement_cell(statement, (int)i);
		series->row[series->start_column] = integer_cell(span[0]);
		series->row[series->end_column] = integer_cell(span[1]);
		if (row_writer_put(&series->writer, series->row, err) < 0)
			return -1;
	}
	return status;
}

static int put_rows(struct series *series, struct session *session, const char *sql, bool strict,
		    const int64_t span[2], struct error *err)
{
	sqlite3_stmt *statement;
	int status;

	while ((status = statement_prepare(session->db, &sql, session->call, strict, &statement,
					   err)) == 0 &&
	       statement) {
		if (!sqlite3_column_count(statement))
			status = sql_step(statement, err);
		else if (series->names || start_writer(series, session->call, statement, err) == 0)
			status = put_statement(series, statement, span, err);
		else
			status = -1;
		sqlite3_finalize(statement);
		if (status < 0)
			break;
	}
	return status;
}

int series_add(struct series *series, struct session *session, const struct query *query,
	       int64_t start_ns, int64_t end_ns, struct error *err)
{
	const int64_t span[] = { start_ns, end_ns };
	bool is_text = invocation_row_style(session->call).format == ROWS_TEXT;
	const char *last_foot = NULL;

	if (is_text)
		put_time_of_day(series->sink, end_ns);
	for (size_t i = 0; i < query->sections.count; i++) {
		const struct section *section = &query->sections.items[i];
		struct query one = *query;

		one.sections.items += i;
		one.sections.count = 1;
		if (section->kind == SECTION_ROWS)
			last_foot = section->layout.foot;
		if ((section->kind == SECTION_ROWS && !is_text
			     ? put_rows(series, session, section->sql, !query->has_directives, span,
					err)
			     : report_write(session, &one, series->sink, err)) < 0)
			return -1;
	}
	if (is_text && !last_foot)
		sink_put_char(series->sink, '\n');
	return sink_flush(series->sink, err);
}

void series_finish(struct series *series)
{
	if (series->names)
		row_writer_finish(&series->writer, true);
	arena_free(&series->arena);
}
