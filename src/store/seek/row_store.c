#include "store/seek/row_store.h"

#include <stdlib.h>
#include <string.h>

static inline size_t width_of(int64_t value)
{
	if (value != (int32_t)value)
		return 8;
	if (value != (int16_t)value)
		return 4;
	return value != (int8_t)value ? 2 : value != 0;
}

static inline void put(struct packed *packed, int64_t value)
{
	struct buffer *bytes = &packed->bytes;
	size_t index = packed->count++;

	if (unlikely(bytes->capacity - bytes->size < packed->width))
		buffer_reserve(bytes, packed->width);
	bytes->size += packed->width;

	void *data = bytes->data;

	if (packed->width == 1)
		((int8_t *)data)[index] = (int8_t)value;
	else if (packed->width == 2)
		((int16_t *)data)[index] = (int16_t)value;
	else if (packed->width == 4)
		((int32_t *)data)[index] = (int32_t)value;
	else if (packed->width == 8)
		((int64_t *)data)[index] = value;
}

static void widen(struct packed *packed, size_t width)
{
	struct packed wider = { .width = width };

	for (size_t i = 0; i < packed->count; i++)
		put(&wider, packed_get(packed, i));
	packed_free(packed);
	*packed = wider;
}

inline void packed_append(struct packed *packed, int64_t value)
{
	if (unlikely(width_of(value) > packed->width))
		widen(packed, width_of(value));
	put(packed, value);
}

void packed_free(struct packed *packed)
{
	buffer_free(&packed->bytes);
}

static int64_t encode(struct row_store *store, sqlite3_value *value, int type)
{
	if (type == SQLITE_INTEGER || type == SQLITE_NULL)
		return sqlite3_value_int64(value);
	if (type == SQLITE_FLOAT) {
		double real = sqlite3_value_double(value);
		int64_t bits;

		memcpy(&bits, &real, sizeof(bits));
		return bits;
	}

	const void *bytes = sqlite3_value_blob(value) ?: "";
	const struct interned *string =
		intern(&store->distinct, bytes, (size_t)sqlite3_value_bytes(value));

	if (string->id > store->strings.count)
		*array_push(&store->strings) = string;
	return string->id - 1;
}

void row_store_append(struct row_store *store, sqlite3_stmt *rows)
{
	if (!store->count)
		array_extend_to(&store->columns, (size_t)sqlite3_column_count(rows));
	for (size_t i = 0; i < store->columns.count; i++) {
		struct stored_column *cells = &store->columns.items[i];
		sqlite3_value *value = sqlite3_column_value(rows, (int)i);
		int type = sqlite3_value_type(value);

		if (!store->count)
			cells->first_type = type;
		if (unlikely(type != cells->first_type || cells->types.width)) {
			cells->types.count = store->count;
			packed_append(&cells->types, type - cells->first_type);
		}
		packed_append(&cells->values, encode(store, value, type));
	}
	store->count++;
}

void row_store_give(const struct row_store *store, size_t row, int column, sqlite3_context *context)
{
	int type = row_store_type(store, row, column);
	int64_t value = row_store_integer(store, row, column);
	double real;

	if (type == SQLITE_INTEGER) {
		sqlite3_result_int64(context, value);
	} else if (type == SQLITE_FLOAT) {
		memcpy(&real, &value, sizeof(real));
		sqlite3_result_double(context, real);
	} else if (type != SQLITE_NULL) {
		const struct interned *string = store->strings.items[value];

		if (type == SQLITE_TEXT)
			sqlite3_result_text(context, string->bytes, (int)string->size,
					    SQLITE_TRANSIENT);
		else
			sqlite3_result_blob(context, string->bytes, (int)string->size,
					    SQLITE_TRANSIENT);
	}
}

void row_store_free(struct row_store *store)
{
	for (size_t i = 0; i < store->columns.count; i++) {
		packed_free(&store->columns.items[i].values);
		packed_free(&store->columns.items[i].types);
	}
	free(store->columns.items);
	free(store->strings.items);
	intern_free(&store->distinct);
}
