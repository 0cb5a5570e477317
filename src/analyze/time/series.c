#include "analyze/time/series.h"

#include "report/statement.h"

/* Finds the column of that name, or adds it after the first *@count. */
static size_t find_column(const char **names, size_t *count, const char *name)
{
	size_t column = column_named(names, *count, name);

	*count += column == *count;
	names[column] = name;
	return column;
}

/* Columns whose names start with _ serve only the text layout. */
static void start_writer(struct series *series, sqlite3_stmt *statement)
{
	size_t all = series->own_columns = (size_t)sqlite3_column_count(statement), count = 0;
	const char **names = arena_alloc(&series->arena, (all + 2) * sizeof(*names));

	series->row = arena_alloc(&series->arena, (all + 2) * sizeof(*series->row));
	series->shown = arena_alloc(&series->arena, all * sizeof(*series->shown));
	for (int i = 0; i < (int)all; i++) {
		series->shown[count] = i;
		names[count] = arena_strdup(&series->arena, statement_column_name(statement, i));
		count += names[count][0] != '_';
	}
	series->shown_count = count;
	series->start_column = find_column(names, &count, "start_ns");
	series->end_column = find_column(names, &count, "end_ns");
	row_writer_start(&series->writer, series->sink, series->style, names, count);
}

static int put_rows(void *context, const struct section *section, sqlite3_stmt *statement,
		    struct error *err)
{
	struct series *series = context;
	int status;

	(void)section;
	if (!sqlite3_column_count(statement))
		return sql_step(statement, err);
	if (!series->own_columns)
		start_writer(series, statement);
	if ((size_t)sqlite3_column_count(statement) != series->own_columns)
		return error_set(err, "with --interval, CSV and JSON take a query of one result");
	while ((status = sql_step(statement, err)) > 0) {
		for (size_t i = 0; i < series->shown_count; i++)
			series->row[i] = statement_cell(statement, series->shown[i]);
		series->row[series->start_column] = integer_cell(series->start_ns);
		series->row[series->end_column] = integer_cell(series->end_ns);
		row_writer_put(&series->writer, series->row);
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

int series_add(struct series *series, struct runner runner, const struct query *query,
	       int64_t start_ns, int64_t end_ns, struct error *err)
{
	bool is_text = runner.style.format == ROWS_TEXT;

	series->style = runner.style;
	series->start_ns = start_ns;
	series->end_ns = end_ns;
	runner.context = series;
	if (!is_text)
		runner.take_rows = put_rows;
	if (runner_run(&runner, query, err) < 0)
		return -1;
	if (is_text && !ends_with_foot(query))
		sink_put_char(series->sink, '\n');
	return sink_flush(series->sink, err);
}

void series_finish(struct series *series)
{
	row_writer_finish(&series->writer, true);
	arena_free(&series->arena);
}
