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
	uint64_t drain_count; /* While it stays the same, what was put is still in `data`. */
	size_t size;
	char data[SINK_SIZE];
};

void sink_start(struct sink *sink, int fd, const char *name);
void sink_drain(struct sink *sink);
int sink_flush(struct sink *sink, struct error *err);
/* Drains it, ends any compressed stream unless @is_cut, and frees what that used. */
void sink_end(struct sink *sink, bool is_cut);
void sink_put_long(struct sink *sink, const void *data, size_t size);
void sink_put_integer(struct sink *sink, int64_t value);
/* The result must be short: it is cut at 1023 bytes. */
void sink_printf(struct sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);

/* from 00 to 99 */
extern const char digit_pairs[];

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

static inline void sink_put_spaces(struct sink *sink, size_t count)
{
	/* Filling a fixed size takes two instructions, and what is too much is overwritten. */
	const size_t most = 32;

	do {
		size_t part = MIN(count, most);

		if (unlikely(SINK_SIZE - sink->size < most))
			sink_drain(sink);
		memset(sink->data + sink->size, ' ', most);
		sink->size += part;
		count -= part;
	} while (count);
}

static inline uint64_t magnitude_of(int64_t value)
{
	return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

/* @value is at most 2^63. */
static inline size_t digit_count(uint64_t value)
{
	static const uint64_t powers[] = {
		0,    10,   100,  1e3,	1e4,  1e5,  1e6,  1e7,	1e8,  1e9,
		1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
	};
	/* The fraction is the logarithm of 2, so this is right or one too few. */
	size_t guess = (size_t)(64 - __builtin_clzll(value | 1)) * 1233 / 4096;

	return guess + (value >= powers[guess]);
}

/* Writes the last @count digits of @value, with zeros before it if need be. @count is small. */
static inline void sink_put_digits(struct sink *sink, uint64_t value, size_t count)
{
	if (unlikely(SINK_SIZE - sink->size < count))
		sink_drain(sink);

	char *start = sink->data + sink->size;

	sink->size += count;
	for (; count >= 2; count -= 2, value /= 100)
		memcpy(start + count - 2, digit_pairs + value % 100 * 2, 2);
	if (count)
		*start = (char)('0' + value % 10);
}
