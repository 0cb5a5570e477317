/*
 * A cursor reads a file's bytes, and checks the bounds of every read.
 *
 * Failure is sticky: a read past the end yields zeros, and so does every read after it. Read a
 * group of values, then call cursor_check() before relying on any of them.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct cursor {
	const uint8_t *data;
	size_t size;
	size_t pos;
	uint64_t file_offset; /* of data[0], for messages */
	bool swap;
	bool failed;
	uint64_t needed; /* by the read that failed */
};

struct cursor cursor_over(const void *data, size_t size, uint64_t file_offset, bool swap);

static inline size_t cursor_left(const struct cursor *cur)
{
	return cur->failed ? 0 : cur->size - cur->pos;
}

static inline uint64_t cursor_offset(const struct cursor *cur)
{
	return cur->file_offset + cur->pos;
}

/* The next @size bytes, or NULL. */
const uint8_t *cursor_bytes(struct cursor *cur, uint64_t size);
/* The next @count items of @item_size bytes, or NULL. */
const uint8_t *cursor_array(struct cursor *cur, uint64_t count, size_t item_size);
/* A cursor over the next @size bytes. It has failed if @cur has. */
struct cursor cursor_slice(struct cursor *cur, uint64_t size);
/* A NUL-terminated string, or "". */
const char *cursor_string(struct cursor *cur);
uint8_t cursor_u8(struct cursor *cur);
uint16_t cursor_u16(struct cursor *cur);
uint32_t cursor_u32(struct cursor *cur);
uint64_t cursor_u64(struct cursor *cur);

/* Gives 0, or if a read has failed, -1 with "@what: offset N: needs A bytes, B left". */
int cursor_check(const struct cursor *cur, const char *what, struct error *err);
