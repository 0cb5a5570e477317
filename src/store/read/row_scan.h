/*
 * Reads the rows of a query, or a range of a stored table's, as arrays of values.
 * A table is read from its pages for as long as scan/page_reader.h can, and by SQLite from there
 * on.
 */
#pragma once

#include "store/scan/page_reader.h"

/* Zeroed, it may be freed. */
struct row_scan {
	sqlite3_stmt *rows;
	int column_count;
	struct print_value *values;
	bool is_on_page; /* The latest row came from a page, so `rows` does not stand on it. */
	int64_t rowid;	 /* of such a row */

	/* The rest serves a table. */
	sqlite3_stmt *lock; /* While it stands on a row, nobody may write to the file. */
	struct page_reader *pages;
	int key_column; /* the INTEGER PRIMARY KEY, or -1 */
	int64_t next_rowid, last_rowid;
};

/* Takes over @rows, which may be NULL. */
void row_scan_query(struct row_scan *scan, sqlite3_stmt *rows);
/* Starts on all rows and columns of the table main.@name, in the order of their rowids. */
int row_scan_table(struct row_scan *scan, sqlite3 *db, const char *name, struct error *err);
/* Starts again, on the table's rowids from @first to @last. */
void row_scan_seek(struct row_scan *scan, int64_t first, int64_t last);
/* Gives 1 with a row, 0 at the end, or -1. */
int row_scan_next(struct row_scan *scan, struct error *err);
void row_scan_free(struct row_scan *scan);

/* Text does not end with a NUL, and its `integer` means nothing. That of a NULL is NO_VALUE. */
static inline void values_of_row(sqlite3_stmt *row, int first, int count,
				 struct print_value *values)
{
	for (struct print_value *value = values; value < values + count; value++) {
		sqlite3_value *column = sqlite3_column_value(row, first++);
		int type = sqlite3_value_type(column);

		*value = (struct print_value){ .integer = NO_VALUE };
		if (type == SQLITE_NULL)
			continue;
		value->is_present = true;
		value->integer = sqlite3_value_int64(column);
		if (type != SQLITE_INTEGER) {
			value->bytes = sqlite3_value_blob(column) ?: "";
			value->size = (size_t)sqlite3_value_bytes(column);
		}
	}
}

/* Gives a value for each column of the latest row. They last until the next. */
static inline const struct print_value *row_scan_values(struct row_scan *scan)
{
	if (!scan->is_on_page)
		values_of_row(scan->rows, 0, scan->column_count, scan->values);
	return scan->values;
}
