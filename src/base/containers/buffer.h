/* A buffer holds text or a file's bytes, and grows as needed. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/error.h"

struct buffer {
	uint8_t *data;
	size_t size;
	size_t capacity;
	bool swap; /* integers are put in the other byte order */
};

/* Gives room for @size bytes after the end. The caller adds what it uses to `size`. */
uint8_t *buffer_reserve(struct buffer *buf, size_t size);
/* Drops the contents and makes the buffer @size bytes long, for the caller to fill. */
uint8_t *buffer_reset_to(struct buffer *buf, size_t size);
void buffer_put_repeated(struct buffer *buf, uint8_t byte, size_t count);
/* Appends @text with its NUL. */
void buffer_put_string(struct buffer *buf, const char *text);
/* Appends an integer of @size bytes. */
void buffer_put_unsigned(struct buffer *buf, size_t size, uint64_t value);
void buffer_printf(struct buffer *buf, const char *format, ...) PRINTF_LIKE(2, 3);
/* Gives the contents, with a NUL after them that `size` does not count. */
const char *buffer_text(struct buffer *buf);
void buffer_free(struct buffer *buf);

static inline void buffer_put(struct buffer *buf, const void *data, size_t size)
{
	if (unlikely(size >= buf->capacity - buf->size))
		buffer_reserve(buf, size);
	if (size)
		memcpy(buf->data + buf->size, data, size);
	buf->size += size;
}

/* Appends @text without its NUL. */
static inline void buffer_put_text(struct buffer *buf, const char *text)
{
	buffer_put(buf, text, strlen(text));
}
