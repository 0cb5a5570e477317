#include "store/read/row_scan.h"

#include <stdlib.h>

static void leave_to_sqlite(struct row_scan *scan)
{
	scan->is_on_page = false;
	sqlite3_reset(scan->rows);
	sqlite3_bind_int64(scan->rows, 1, scan->next_rowid);
	sqlite3_bind_int64(scan->rows, 2, scan->last_rowid);
}

int row_scan_next(struct row_scan *scan, struct error *err)
{
	if (!scan->is_on_page)
		return sql_step(scan->rows, err);
	scan->rowid = scan->next_rowid;
	if (scan->rowid > scan->last_rowid)
		return 0;
	if (unlikely(!page_reader_next(scan->pages, &scan->rowid, scan->values,
				       (size_t)scan->column_count))) {
		leave_to_sqlite(scan);
		return sql_step(scan->rows, err);
	}
	if (scan->key_column >= 0)
		scan->values[scan->key_column] = (struct print_value){ true, scan->rowid, NULL, 0 };
	scan->next_rowid = scan->rowid + 1;
	return scan->rowid <= scan->last_rowid;
}

void row_scan_seek(struct row_scan *scan, int64_t first, int64_t last)
{
	scan->next_rowid = first;
	scan->last_rowid = last;
	scan->pages->next_cell = 0;
	scan->is_on_page = true;
}

void row_scan_query(struct row_scan *scan, sqlite3_stmt *rows)
{
	*scan = (struct row_scan){ .rows = rows, .column_count = sqlite3_column_count(rows) };
	scan->values = allocate((size_t)scan->column_count, sizeof(*scan->values));
}

static int find_key_column(const struct row_scan *scan, sqlite3 *db, const char *table)
{
	for (int i = 0, is_key = false; i < scan->column_count; i++)
		if (sqlite3_table_column_metadata(db, "main", table,
						  sqlite3_column_name(scan->rows, i), NULL, NULL,
						  NULL, &is_key, NULL) == SQLITE_OK &&
		    is_key)
			return i;
	return -1;
}

int row_scan_table(struct row_scan *scan, sqlite3 *db, const char *name, struct error *err)
{
	row_scan_query(scan, sql_prepare(db, err,
					 "SELECT * FROM main.\"%w\" WHERE _rowid_ BETWEEN ? AND ? "
					 "ORDER BY _rowid_",
					 name));
	if (!scan->rows)
		return -1;
	scan->lock = sql_prepare(db, err, "SELECT 1 FROM main.sqlite_schema");
	if (sql_step(scan->lock, err) < 0)
		return -1;
	scan->pages = allocate(1, sizeof(*scan->pages));
	page_reader_open(scan->pages, db, name);
	scan->key_column = find_key_column(scan, db, name);
	row_scan_seek(scan, INT64_MIN, INT64_MAX);
	return 0;
}

void row_scan_free(struct row_scan *scan)
{
	sqlite3_finalize(scan->rows);
	sqlite3_finalize(scan->lock);
	free(scan->values);
	free(scan->pages);
}
