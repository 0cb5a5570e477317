/* A row is built a column at a time, in SQLite's record format: all types, then all values. */
#pragma once

#include <endian.h>
#include <string.h>

#include "base/containers/buffer.h"

#define ROW_MOST_COLUMNS 2000
/* These are the types of a column. Twice the size of a blob or a text is added to its type. */
#define ROW_REAL_TYPE 7
#define ROW_BLOB_TYPE 12
#define ROW_TEXT_TYPE 13

struct row {
	uint8_t types[ROW_MOST_COLUMNS * 5];
	size_t types_size;
	size_t long_type_bytes; /* This many bytes of `types` are not the first of a column. */
	struct buffer body;	/* It always has room for an integer in every column. */
};

/* A whole row, wherever its bytes lie. */
struct record {
	const uint8_t *types, *body;
	size_t types_size, body_size, column_count;
};

/* Writes SQLite's big-endian variable-length integer, and gives its size, which is at most 9. */
size_t varint_put_any(uint8_t *at, uint64_t value);

/* This does the same, and is quicker for the sizes of most types and rowids. */
static inline size_t varint_put(uint8_t *at, uint64_t value)
{
	if (value < 0x80) {
		*at = (uint8_t)value;
		return 1;
	}
	if (value < 1 << 14 || value >= 1 << 28)
		return varint_put_any(at, value);

	size_t size = value < 1 << 21 ? 3 : 4;

	*at = (uint8_t)(value >> 21) | 0x80;
	at[size - 3] = (uint8_t)(value >> 14) | 0x80;
	at[size - 2] = (uint8_t)(value >> 7) | 0x80;
	at[size - 1] = value & 0x7f;
	return size;
}

/* Readies a zeroed row. Free `body` afterwards. */
void row_init(struct row *row);
/* Invalid UTF-8 is repaired, or other SQLite clients would refuse the row. @text may be NULL. */
void row_put_sized_text(struct row *row, const char *text, size_t size);
/* A NaN is NULL. */
void row_put_real(struct row *row, double value);
void row_put_blob(struct row *row, const void *bytes, size_t size);

static inline struct row *row_start(struct row *row)
{
	row->types_size = row->long_type_bytes = row->body.size = 0;
	return row;
}

static inline size_t row_column_count(const struct row *row)
{
	return row->types_size - row->long_type_bytes;
}

static inline struct record row_record(const struct row *row)
{
	return (struct record){ row->types, row->body.data, row->types_size, row->body.size,
				row_column_count(row) };
}

static inline void row_put_null(struct row *row)
{
	row->types[row->types_size++] = 0;
}

/* Starts a row whose first column is an INTEGER PRIMARY KEY. The rowid gives that its value. */
static inline struct row *row_start_keyed(struct row *row)
{
	row_put_null(row_start(row));
	return row;
}

/* How an integer is stored. Its bytes are the first `size` after it is shifted left. */
struct integer_form {
	_Alignas(4) uint8_t type;
	uint8_t size, shift;
};

/* The index is twice the bits that the value needs besides its sign, plus one if it is negative. */
#define FORM_OF_NO_VALUE 128
extern const struct integer_form integer_forms[FORM_OF_NO_VALUE + 1];

/* It has no branch, since the sizes in a column are hard to predict. */
static inline const struct integer_form *form_of(int64_t value)
{
	uint64_t sign = (uint64_t)(value >> 63);
	uint64_t bits = 63 ^ (unsigned)__builtin_clzll(((uint64_t)value ^ sign) * 2 + 1);

	return &integer_forms[2 * bits - sign + (value == NO_VALUE)];
}

/* NO_VALUE is stored as NULL. */
static inline void row_put_integers(struct row *row, const int64_t *values, size_t count)
{
	uint8_t *type = row->types + row->types_size, *start = row->body.data;
	uint8_t *body = start + row->body.size;

	row->types_size += count;
	for (size_t i = 0; i < count; i++) {
		const struct integer_form *form = form_of(values[i]);
		uint64_t bytes = htobe64((uint64_t)values[i] << form->shift);

		memcpy(body, &bytes, sizeof(bytes));
		body += form->size;
		type[i] = form->type;
	}
	row->body.size = (size_t)(body - start);
}

static inline void row_put_integer(struct row *row, int64_t value)
{
	row_put_integers(row, &value, 1);
}

/* This is for a field's value, where NO_VALUE's bit pattern is a number like any other. */
static inline void row_put_any_integer(struct row *row, int64_t value)
{
	if (unlikely(value == NO_VALUE)) {
		row_put_integer(row, value + 1);
		row->body.data[row->body.size - 1] = 0;
	} else {
		row_put_integer(row, value);
	}
}

static inline void row_put_text(struct row *row, const char *text)
{
	row_put_sized_text(row, text, text ? strlen(text) : 0);
}
