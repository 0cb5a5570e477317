#include "store/write/row.h"

#include <math.h>

#include "base/utf8.h"

#define ROOM_FOR_INTEGERS (ROW_MOST_COLUMNS * sizeof(int64_t))

#define FORM(type, size)                                                                           \
	{                                                                                          \
		type, size, 64 - 8 * (size)                                                        \
	}

/* The integers 0 and 1 have types of their own, and take no bytes. */
__extension__ const struct integer_form integer_forms[] = {
	[0] = { .type = 8 },	   [1] = FORM(1, 1),
	[2] = { .type = 9 },	   [3 ... 15] = FORM(1, 1),
	[16 ... 31] = FORM(2, 2),  [32 ... 47] = FORM(3, 3),
	[48 ... 63] = FORM(4, 4),  [64 ... 95] = FORM(5, 6),
	[96 ... 127] = FORM(6, 8), [FORM_OF_NO_VALUE] = { .type = 0 },
};

size_t varint_put_any(uint8_t *at, uint64_t value)
{
	if (value >> 56) {
		at[8] = (uint8_t)value;
		for (size_t i = 0; i < 8; i++)
			at[i] = (uint8_t)(value >> (57 - 7 * i)) | 0x80;
		return 9;
	}

	size_t size = (size_t)(70 - __builtin_clzll(value | 1)) / 7;

	at[size - 1] = value & 0x7f;
	for (size_t i = size - 1; i-- > 0;)
		at[i] = (uint8_t)(value >>= 7) | 0x80;
	return size;
}

void row_init(struct row *row)
{
	buffer_reserve(&row->body, 2 * ROOM_FOR_INTEGERS);
}

static inline void make_room(struct row *row, size_t size)
{
	if (unlikely(row->body.capacity - row->body.size < size + ROOM_FOR_INTEGERS))
		buffer_reserve(&row->body, size + ROOM_FOR_INTEGERS);
}

static inline void put_type(struct row *row, size_t size, unsigned base)
{
	size_t type_size = varint_put(row->types + row->types_size, size * 2 + base);

	row->types_size += type_size;
	row->long_type_bytes += type_size - 1;
}

void row_put_sized_text(struct row *row, const char *text, size_t size)
{
	size_t start = row->body.size;
	uint64_t all_bits = 0;

	if (!text) {
		row_put_null(row);
		return;
	}
	make_room(row, size * strlen("\\xNN"));

	uint8_t *copy = row->body.data + start;
	size_t at = 0;

	for (uint64_t word; at + sizeof(word) <= size; at += sizeof(word)) {
		memcpy(&word, text + at, sizeof(word));
		memcpy(copy + at, &word, sizeof(word));
		all_bits |= word;
	}
	for (; at < size; at++)
		all_bits |= copy[at] = (uint8_t)text[at];
	if (likely(!(all_bits & UINT64_MAX / 0xff * 0x80)))
		row->body.size += size;
	else
		utf8_put_repaired(&row->body, text, size);
	put_type(row, row->body.size - start, ROW_TEXT_TYPE);
}

void row_put_real(struct row *row, double value)
{
	uint64_t bits;

	if (isnan(value)) {
		row_put_null(row);
		return;
	}
	memcpy(&bits, &value, sizeof(bits));
	bits = htobe64(bits);
	buffer_put(&row->body, &bits, sizeof(bits));
	row->types[row->types_size++] = ROW_REAL_TYPE;
}

void row_put_blob(struct row *row, const void *bytes, size_t size)
{
	if (!bytes) {
		row_put_null(row);
		return;
	}
	make_room(row, size);
	buffer_put(&row->body, bytes, size);
	put_type(row, size, ROW_BLOB_TYPE);
}
