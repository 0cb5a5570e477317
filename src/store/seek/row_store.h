/* Keeps the rows of a query in memory, column by column, in as few bytes as each column needs. */
#pragma once

#include "base/containers/array.h"
#include "base/containers/buffer.h"
#include "base/containers/intern.h"
#include "store/sql.h"

/* Integers that all have the width of the widest: 0, 1, 2, 4 or 8 bytes. Zeroed, it is empty. */
struct packed {
	struct buffer bytes;
	size_t width, count;
};

static inline int64_t packed_get(const struct packed *packed, size_t index)
{
	const void *data = packed->bytes.data;

	switch (packed->width) {
	case 0:
		return 0;
	case 1:
		return ((const int8_t *)data)[index];
	case 2:
		return ((const int16_t *)data)[index];
	case 4:
		return ((const int32_t *)data)[index];
	default:
		return ((const int64_t *)data)[index];
	}
}

void packed_append(struct packed *packed, int64_t value);
void packed_free(struct packed *packed);

struct stored_column {
	struct packed values; /* an integer, a real's bits, or the place of a text in `strings` */
	struct packed types;  /* the difference from first_type, which is nearly always 0 */
	int first_type;
};

/* Zeroed, it is empty. */
struct row_store {
	ARRAY(struct stored_column) columns;
	size_t count;
	struct intern_set distinct;
	ARRAY(const struct interned *) strings;
};

/* Copies the row that @rows stands on. */
void row_store_append(struct row_store *store, sqlite3_stmt *rows);
/* Makes one cell the result of @context. */
void row_store_give(const struct row_store *store, size_t row, int column,
		    sqlite3_context *context);
void row_store_free(struct row_store *store);

static inline int row_store_type(const struct row_store *store, size_t row, int column)
{
	const struct stored_column *cells = &store->columns.items[column];

	return cells->first_type + (int)packed_get(&cells->types, row);
}

static inline int64_t row_store_integer(const struct row_store *store, size_t row, int column)
{
	return packed_get(&store->columns.items[column].values, row);
}
