/*
 * Prints an event by its tracepoint's `print fmt`, which is a printf format followed by C
 * expressions over the event's fields. libtraceevent cannot do this for us: its parser crashes on
 * damaged text, and it gets some sound expressions wrong. The tests compare the two on real events.
 */
#pragma once

#include "event/event_type.h"
#include "event/print/printf.h"

/* The value of one field in one event. Text and arrays have `bytes`, and integers do not. */
struct print_value {
	bool is_present;
	int64_t integer;
	const char *bytes;
	size_t size;
};

struct print_format;

/* @text may be NULL. The result lives in @arena, and points to @fields and @kernel. */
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

struct value_name {
	uint64_t value;
	char name[32];
};

/*
 * Gives the `{ number, "name" }` pairs of the first __print_symbolic() or __print_flags() in the
 * print format, at most @room of them. Those whose number is negative or unknown are left out.
 */
size_t print_format_value_names(const struct event_type *type, struct value_name *names,
				size_t room);
