/*
 * A tracepoint's `print fmt`: a printf format and C expressions over the event's fields. The
 * text is untrusted, which rules out libtraceevent's parser.
 */
#pragma once

#include "base/buffer.h"
#include "event/event_type.h"

/* One field of one event. `bytes` is for text and arrays. */
struct print_value {
	bool is_present;
	int64_t integer;
	const char *bytes;
	size_t size;
};

/* What a format needs to know of the traced kernel. */
struct print_kernel {
	uint32_t long_size;
	bool swap;
	/* Both give NULL for an address that they do not know. */
	const char *(*find_symbol)(void *context, uint64_t address, uint64_t *offset);
	const char *(*find_string)(void *context, uint64_t address);
	void *context;
};

struct print_format;

/* @text may be NULL. The result lives in @arena, and keeps @fields and @kernel. NULL without
 * memory. */
const struct print_format *print_format_compile(const char *text, const struct field *fields,
						uint32_t field_count,
						const struct print_kernel *kernel,
						struct arena *arena);
/*
 * Appends an event, given a value for each field. Where the format needs something that only the
 * kernel knows, the fields are written as name=value instead.
 */
void print_format_put(const struct print_format *format, const struct print_value *values,
		      struct buffer *out);
