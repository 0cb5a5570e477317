/* Writes rows as aligned columns, for results that have no layout of their own. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "output/cell.h"

/* Zero it, and call table_start(). The first rows are held back, to learn the columns' widths. */
struct table {
	struct sink *sink;
	size_t column_count;
	struct table_column *columns;
	ARRAY(struct cell *) held;
	bool streaming;
	struct arena arena;
};

/* With @hides_private, columns named _x are left out. Both give false if there is no memory. */
bool table_start(struct table *table, struct sink *sink, const char *const *names, size_t count,
		 bool hides_private);
bool table_put(struct table *table, const struct cell *row);
/* Writes what is held back, and frees the table. */
void table_finish(struct table *table);
