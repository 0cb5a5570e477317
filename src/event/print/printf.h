/*
 * The kernel's printf(). It prints both a tracepoint's print format, whose arguments are
 * expressions, and a trace_printk(), whose arguments are packed into the event.
 *
 * Numbers follow C's rules, as they do in perf and trace-cmd. The format is untrusted, so it never
 * reaches the C library.
 */
#pragma once

#include "base/containers/buffer.h"

/* What printing needs to know about the traced kernel. */
struct print_kernel {
	uint8_t long_size;
	bool swap;
	/* Both give NULL for an address that they do not know. */
	const char *(*find_symbol)(void *context, uint64_t address, uint64_t *offset);
	const char *(*find_string)(void *context, uint64_t address);
	void *context;
};

/* One conversion, such as %-8.3lx. */
struct printf_spec {
	bool pads_on_right, pads_with_zeros, has_prefix;
	char plus_sign;	   /* what a signed number has in place of a minus, or 0 */
	int32_t width;	   /* never negative */
	int32_t precision; /* negative if there is none */
	uint8_t size;	   /* of the argument, in bytes */
	char letter;
	char pointer_kind[4]; /* the letters that follow %p */
};

enum pointee_result {
	POINTEE_PUT,
	POINTEE_IS_ADDRESS, /* the argument is a plain address, and has not been taken */
	POINTEE_FAILED,
};

/* Where the arguments come from. Each function takes the next one. */
struct printf_arguments {
	/* Gives false if there is none, or if its value cannot be known. */
	bool (*take_integer)(void *context, unsigned size, int64_t *value);
	/* Appends what the argument of a %s or %p points to, without padding. */
	enum pointee_result (*put_pointee)(void *context, const struct printf_spec *spec);
	void *context;
};

/*
 * Appends to @out, and gives NULL once all of @format is printed. Otherwise it stops at the first
 * conversion that makes no sense or lacks its argument, and gives that place in @format.
 */
const char *kernel_printf(struct buffer *out, const char *format, const struct print_kernel *kernel,
			  const struct printf_arguments *arguments);

/* These append a number with no padding. The hexadecimal one starts with 0x. */
void print_decimal(struct buffer *out, int64_t value, bool is_signed);
void print_hex(struct buffer *out, uint64_t value);

struct integer_type {
	uint8_t size;
	bool is_signed;
};

/* Converts @value as a cast in C would. */
static inline int64_t as_type(int64_t value, struct integer_type type)
{
	unsigned spare = type.size && type.size < 8 ? 64 - 8U * type.size : 0;
	uint64_t shifted = (uint64_t)value << spare;

	return type.is_signed ? (int64_t)shifted >> spare : (int64_t)(shifted >> spare);
}
