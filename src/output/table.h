/* Writes rows as aligned columns, for results that have no layout of their own. */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/array.h"
#include "output/cell.h"

/* Zero it, and call table_start(). The first rows are held back, to learn the columns' widths. */
struct table {
	struct sink *sink;
	size_t column_count;
	struct table_column *columns;
	ARRAY(const struct cell *) held;
	bool streaming;
	struct arena arena;
};

void table_start(struct table *table, struct sink *sink, const char *const *names, size_t count);
void table_put(struct table *table, const struct cell *row);
/* Writes the header and the rows that are held back, unless that has been done. */
void table_flush(struct table *table);
void table_free(struct table *table);
