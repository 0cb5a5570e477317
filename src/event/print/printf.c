#include "event/print/printf.h"

#include <ctype.h>
#include <string.h>

/* A damaged format must not make one event fill the memory, so padding stops here. */
#define WIDEST 256

/* Appends @value's digits, with zeros before them to make at least @least. */
static void put_digits(struct buffer *out, uint64_t value, char letter, size_t least)
{
	const char *digits = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
	unsigned bits = letter == 'o' ? 3 : letter == 'x' || letter == 'X' ? 4 : 0;
	char text[22], *end = text + sizeof(text), *at = end;

	for (; value; value = bits ? value >> bits : value / 10)
		*--at = digits[bits ? value & ((1U << bits) - 1) : value % 10];
	if (least > (size_t)(end - at))
		buffer_put_repeated(out, '0', least - (size_t)(end - at));
	buffer_put(out, at, (size_t)(end - at));
}

static void put_integer(struct buffer *out, const struct printf_spec *spec, int64_t value)
{
	char letter = spec->letter;
	bool is_signed = letter == 'd' || letter == 'i';
	size_t start = out->size;
	int32_t least = spec->precision;

	value = as_type(value, (struct integer_type){ spec->size, is_signed });
	if (is_signed && (value < 0 || spec->plus_sign))
		buffer_put(out, value < 0 ? "-" : &spec->plus_sign, 1);
	if (spec->has_prefix && value && (letter == 'x' || letter == 'X'))
		buffer_put(out, (char[]){ '0', letter }, 2);
	/* The prefix of an octal number is one of its digits. */
	if (spec->has_prefix && letter == 'o' && (value || !least)) {
		buffer_put_text(out, "0");
		least -= least > 0;
	}
	if (least < 0 && spec->pads_with_zeros && !spec->pads_on_right)
		least = MAX(spec->width - (int32_t)(out->size - start), 1);
	put_digits(out, is_signed && value < 0 ? -(uint64_t)value : (uint64_t)value, letter,
		   least < 0 ? 1 : (size_t)MIN(least, WIDEST));
}

void print_decimal(struct buffer *out, int64_t value, bool is_signed)
{
	put_integer(out, &(struct printf_spec){ .precision = 1, .letter = is_signed ? 'd' : 'u' },
		    value);
}

void print_hex(struct buffer *out, uint64_t value)
{
	buffer_put_text(out, "0x");
	put_digits(out, value, 'x', 1);
}

/* %ps and the older %pf give a function's name. Their capitals and %pB add the offset in it. */
static void put_address(struct buffer *out, const struct print_kernel *kernel, char kind,
			uint64_t address)
{
	uint64_t offset = 0;
	const char *name = kind && strchr("sSfFB", kind)
				   ? kernel->find_symbol(kernel->context, address, &offset)
				   : NULL;

	if (!name) {
		print_hex(out, address);
		return;
	}
	buffer_put_text(out, name);
	if (isupper((unsigned char)kind)) {
		buffer_put_text(out, "+");
		print_hex(out, offset);
	}
}

/* Pads what @out holds from @start on. */
static void pad(struct buffer *out, size_t start, const struct printf_spec *spec)
{
	size_t size = out->size - start, wanted = (size_t)MIN(spec->width, WIDEST);

	/* The width of %*ph is the number of bytes to dump. */
	if (size >= wanted || spec->pointer_kind[0] == 'h')
		return;
	buffer_put_repeated(out, ' ', wanted - size);
	if (spec->pads_on_right)
		return;
	memmove(out->data + start + wanted - size, out->data + start, size);
	memset(out->data + start, ' ', wanted - size);
}

static bool put_conversion(struct buffer *out, const struct printf_spec *spec,
			   const struct print_kernel *kernel,
			   const struct printf_arguments *arguments)
{
	char letter = spec->letter;
	size_t start = out->size;
	int64_t value;

	if (letter == 's' || letter == 'p') {
		enum pointee_result result = arguments->put_pointee(arguments->context, spec);

		if (result == POINTEE_PUT && letter == 's' && spec->precision >= 0)
			out->size = start + MIN(out->size - start, (size_t)spec->precision);
		if (result != POINTEE_IS_ADDRESS)
			return result == POINTEE_PUT;
	}
	if (!arguments->take_integer(arguments->context, spec->size, &value))
		return false;
	if (letter == 'p')
		put_address(out, kernel, spec->pointer_kind[0], (uint64_t)value);
	else if (letter == 'c')
		buffer_put(out, &(char){ (char)value }, (char)value != '\0');
	else
		put_integer(out, spec, value);
	return true;
}

static const char *read_flags(const char *at, struct printf_spec *spec)
{
	for (;; at++) {
		if (*at == '-')
			spec->pads_on_right = true;
		else if (*at == '0')
			spec->pads_with_zeros = true;
		else if (*at == '#')
			spec->has_prefix = true;
		else if (*at == '+' || *at == ' ')
			spec->plus_sign = spec->plus_sign == '+' ? '+' : *at;
		else
			return at;
	}
}

/* Reads a width or a precision, which is an argument if it is written as a star. */
static const char *read_count(const char *at, const struct printf_arguments *arguments,
			      int32_t *count)
{
	int64_t value = 0;

	if (*at == '*') {
		if (!arguments->take_integer(arguments->context, 4, &value))
			return NULL;
		*count = MAX((int32_t)value, -INT32_MAX);
		return at + 1;
	}
	for (; *at >= '0' && *at <= '9'; at++)
		value = MIN(value * 10 + (*at - '0'), INT32_MAX);
	*count = (int32_t)value;
	return at;
}

static const char *read_size(const char *at, uint8_t long_size, uint8_t *size)
{
	bool is_doubled = *at && at[1] == *at;

	if (*at == 'h')
		*size = is_doubled ? 1 : 2;
	else if (*at == 'l' || *at == 'L' || *at == 'z' || *at == 'Z' || *at == 't')
		*size = is_doubled || *at == 'L' ? 8 : long_size;
	else
		return at;
	return at + 1 + is_doubled;
}

/* @at is just after the percent sign. Gives the place after the conversion, or NULL. */
static const char *read_conversion(const char *at, uint8_t long_size,
				   const struct printf_arguments *arguments,
				   struct printf_spec *out)
{
	*out = (struct printf_spec){ .precision = -1, .size = 4 };
	at = read_flags(at, out);

	bool has_width = *at == '*' || isdigit((unsigned char)*at);

	at = read_count(at, arguments, &out->width);
	if (at && *at == '.')
		at = read_count(at + 1, arguments, &out->precision);
	if (!at)
		return NULL;
	if (out->width < 0) {
		out->pads_on_right = true;
		out->width = -out->width;
	}
	at = read_size(at, long_size, &out->size);
	out->letter = *at++;
	if (!out->letter || !strchr("diouxXcsp", out->letter))
		return NULL;
	if (out->letter == 'c' || out->letter == 'p')
		out->size = out->letter == 'c' ? 1 : long_size;
	for (size_t count = 0; out->letter == 'p' && isalnum((unsigned char)*at); at++)
		if (count < sizeof(out->pointer_kind) - 1)
			out->pointer_kind[count++] = *at;
	if (!has_width && out->pointer_kind[0] == 'h')
		out->width = 1;
	return at;
}

const char *kernel_printf(struct buffer *out, const char *format, const struct print_kernel *kernel,
			  const struct printf_arguments *arguments)
{
	for (;;) {
		const char *percent = strchrnul(format, '%');
		struct printf_spec spec;

		buffer_put(out, format, (size_t)(percent - format));
		if (!*percent)
			return NULL;
		if (percent[1] == '%') {
			buffer_put_text(out, "%");
			format = percent + 2;
			continue;
		}

		size_t start = out->size;

		format = read_conversion(percent + 1, kernel->long_size, arguments, &spec);
		if (!format || !put_conversion(out, &spec, kernel, arguments))
			return percent;
		pad(out, start, &spec);
	}
}
