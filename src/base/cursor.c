#include "base/cursor.h"

#include <inttypes.h>

#include "base/bytes.h"

struct cursor cursor_over(const void *data, size_t size, uint64_t file_offset, bool swap)
{
	return (struct cursor){
		.data = data ? data : "", .size = size, .file_offset = file_offset, .swap = swap
	};
}

const uint8_t *cursor_bytes(struct cursor *cur, uint64_t size)
{
	if (cur->failed)
		return NULL;
	if (size > cursor_left(cur)) {
		cur->failed = true;
		cur->needed = size;
		return NULL;
	}
	cur->pos += size;
	return cur->data + cur->pos - size;
}

const uint8_t *cursor_array(struct cursor *cur, uint64_t count, size_t item_size)
{
	uint64_t size;

	if (__builtin_mul_overflow(count, item_size, &size))
		size = UINT64_MAX;
	return cursor_bytes(cur, size);
}

struct cursor cursor_slice(struct cursor *cur, uint64_t size)
{
	uint64_t offset = cursor_offset(cur);
	const uint8_t *data = cursor_bytes(cur, size);

	return data ? cursor_over(data, size, offset, cur->swap) : *cur;
}

const char *cursor_string(struct cursor *cur)
{
	size_t length = strnlen((const char *)cur->data + cur->pos, cursor_left(cur));
	const uint8_t *text = cursor_bytes(cur, (uint64_t)length + 1);

	return text ? (const char *)text : "";
}

static uint64_t read_unsigned(struct cursor *cur, size_t size)
{
	const uint8_t *at = cursor_bytes(cur, size);

	return at ? load_unsigned(at, size, cur->swap) : 0;
}

uint8_t cursor_u8(struct cursor *cur)
{
	return (uint8_t)read_unsigned(cur, 1);
}

uint16_t cursor_u16(struct cursor *cur)
{
	return (uint16_t)read_unsigned(cur, 2);
}

uint32_t cursor_u32(struct cursor *cur)
{
	return (uint32_t)read_unsigned(cur, 4);
}

uint64_t cursor_u64(struct cursor *cur)
{
	return read_unsigned(cur, 8);
}

int cursor_check(const struct cursor *cur, const char *what, struct error *err)
{
	if (!cur->failed)
		return 0;
	return error_set(err, "%s: offset %" PRIu64 ": needs %" PRIu64 " bytes, %zu left", what,
			 cursor_offset(cur), cur->needed, cur->size - cur->pos);
}
