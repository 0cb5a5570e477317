/* The page's data is one JSON object. Each member is a dataset: { "columns": [], "rows": [[]] }. */
#pragma once

#include "output/cell.h"
#include "store/sql.h"

struct datasets {
	struct sink *sink;
	/* Columns of moments count from here, since JavaScript's numbers have only 53 bits. */
	int64_t origin;
	size_t count, row_count;
};

/* @columns is the inside of a JSON array. */
void dataset_open(struct datasets *out, const char *name, const char *columns);
/* Starts a row. The caller puts its values and the closing bracket. */
void dataset_next_row(struct datasets *out);
void dataset_put_row(struct datasets *out, const struct cell *cells, size_t count);
void dataset_close(struct datasets *out);

/* Puts a whole dataset. */
int dataset_put_rows(struct datasets *out, const char *name, sqlite3_stmt *rows, struct error *err);
