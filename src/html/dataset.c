#include "html/dataset.h"

#include <fnmatch.h>

#include "report/statement.h"

static void put_name(struct datasets *out, const char *name)
{
	sink_printf(out->sink, "%s\"%s\":{\"columns\":[", out->count++ ? ",\n" : "", name);
	out->row_count = 0;
}

void dataset_open(struct datasets *out, const char *name, const char *columns)
{
	put_name(out, name);
	sink_printf(out->sink, "%s],\"rows\":[", columns);
}

void dataset_next_row(struct datasets *out)
{
	sink_put_text(out->sink, out->row_count++ ? ",\n[" : "\n[");
}

void dataset_put_row(struct datasets *out, const struct cell *cells, size_t count)
{
	dataset_next_row(out);
	for (size_t i = 0; i < count; i++) {
		cell_put_json_in_html(out->sink, &cells[i]);
		sink_put_char(out->sink, i + 1 < count ? ',' : ']');
	}
}

void dataset_close(struct datasets *out)
{
	sink_put_text(out->sink, "]}");
}

static bool is_moment(const char *column)
{
	return !fnmatch("*start_ns", column, 0) || !fnmatch("*end_ns", column, 0);
}

static void put_row(struct datasets *out, sqlite3_stmt *rows)
{
	dataset_next_row(out);
	for (int i = 0; i < sqlite3_column_count(rows); i++) {
		struct cell cell = statement_cell(rows, i);

		if (cell.type == CELL_INTEGER && is_moment(statement_column_name(rows, i)))
			cell.integer = (int64_t)((uint64_t)cell.integer - (uint64_t)out->origin);
		sink_put_text(out->sink, i ? "," : "");
		cell_put_json_in_html(out->sink, &cell);
	}
	sink_put_char(out->sink, ']');
}

int dataset_put_rows(struct datasets *out, const char *name, sqlite3_stmt *rows, struct error *err)
{
	int status;

	put_name(out, name);
	for (int i = 0; i < sqlite3_column_count(rows); i++) {
		struct cell column = text_cell(statement_column_name(rows, i));

		sink_put_text(out->sink, i ? "," : "");
		cell_put_json_in_html(out->sink, &column);
	}
	sink_put_text(out->sink, "],\"rows\":[");
	while ((status = sql_step(rows, err)) > 0)
		put_row(out, rows);
	dataset_close(out);
	return status;
}
