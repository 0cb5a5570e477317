/* A sink buffers output to a descriptor. A failed write is sticky, and sink_flush() reports it. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/files/codec.h"

#define SINK_SIZE (64U << 10)

struct sink {
	int fd;
	const char *name;   /* Messages call it this. */
	struct codec codec; /* An owner that sets its kind must call sink_end(). */
	struct buffer packed;
	bool failed;
	struct error error;
	size_t size;
	char data[SINK_SIZE];
};

void sink_start(struct sink *sink, int fd, const char *name);
void sink_drain(struct sink *sink);
int sink_flush(struct sink *sink, struct error *err);
/* Drains it, ends any compressed stream unless @is_cut, and frees what that used. */
void sink_end(struct sink *sink, bool is_cut);
void sink_put_long(struct sink *sink, const void *data, size_t size);
void sink_put_spaces(struct sink *sink, size_t count);
void sink_put_integer(struct sink *sink, int64_t value);
/* The result must be short: it is cut at 1023 bytes. */
void sink_printf(struct sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);

/* Writes the digits so that they end at @end, at least @least of them, and gives their start. */
char *digits_before(char *end, uint64_t value, int least);

static inline void sink_put(struct sink *sink, const void *data, size_t size)
{
	if (unlikely(size > SINK_SIZE - sink->size)) {
		sink_put_long(sink, data, size);
		return;
	}
	memcpy(sink->data + sink->size, data, size);
	sink->size += size;
}

static inline void sink_put_char(struct sink *sink, char c)
{
	if (unlikely(sink->size == SINK_SIZE))
		sink_drain(sink);
	sink->data[sink->size++] = c;
}

static inline void sink_put_text(struct sink *sink, const char *text)
{
	sink_put(sink, text, strlen(text));
}

/* Writes @value so that it ends at @end, with room for 20 characters, and gives its start. */
static inline char *integer_before(char *end, int64_t value)
{
	char *at = digits_before(end, value < 0 ? -(uint64_t)value : (uint64_t)value, 1);

	if (value < 0)
		*--at = '-';
	return at;
}
