#include "base/containers/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"

uint8_t *buffer_reserve(struct buffer *buf, size_t size)
{
	if (size >= buf->capacity - buf->size) {
		if (size >= SIZE_MAX / 2 - buf->size)
			memory_exhausted();
		/* With a spare byte, `data` is never NULL and buffer_text() seldom grows it. */
		buf->capacity = MAX(buf->size + size + 1, buf->size * 2);
		buf->data = allocated(realloc(buf->data, buf->capacity));
	}
	return buf->data + buf->size;
}

static uint8_t *extend(struct buffer *buf, size_t size)
{
	uint8_t *room = buffer_reserve(buf, size);

	buf->size += size;
	return room;
}

uint8_t *buffer_reset_to(struct buffer *buf, size_t size)
{
	buf->size = 0;
	return extend(buf, size);
}

void buffer_put_repeated(struct buffer *buf, uint8_t byte, size_t count)
{
	memset(extend(buf, count), byte, count);
}

void buffer_put_string(struct buffer *buf, const char *text)
{
	buffer_put(buf, text, strlen(text) + 1);
}

void buffer_put_unsigned(struct buffer *buf, size_t size, uint64_t value)
{
	store_unsigned(extend(buf, size), size, value, buf->swap);
}

void buffer_printf(struct buffer *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	int length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	if (length < 0)
		memory_exhausted();
	va_start(args, format);
	vsnprintf((char *)buffer_reserve(buf, (size_t)length + 1), (size_t)length + 1, format,
		  args);
	va_end(args);
	buf->size += (size_t)length;
}

const char *buffer_text(struct buffer *buf)
{
	*buffer_reserve(buf, 0) = '\0';
	return (const char *)buf->data;
}

void buffer_free(struct buffer *buf)
{
	free(buf->data);
	*buf = (struct buffer){ .swap = buf->swap };
}
