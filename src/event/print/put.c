/* An event as text. Each function gives false if the format asks for what cannot be known. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

#include "event/print/tree.h"

#define WIDEST 256

struct printer {
	const struct print_format *format;
	const struct print_value *values;
	struct buffer *out;
};

static bool evaluate(const struct printer *printer, const struct print_node *node, int64_t *result)
{
	return node && print_evaluate(printer->format, printer->values, node, result);
}

/* printf() would take most of the time. */
static void put_digits(struct buffer *out, uint64_t value, bool in_hex)
{
	char text[20], *end = text + sizeof(text), *at = end;

	do {
		*--at = "0123456789abcdef"[in_hex ? value % 16 : value % 10];
		value = in_hex ? value / 16 : value / 10;
	} while (value);
	buffer_put(out, at, (size_t)(end - at));
}

static void put_decimal(struct buffer *out, int64_t value, bool is_signed)
{
	bool is_negative = is_signed && value < 0;

	if (is_negative)
		buffer_put_text(out, "-");
	put_digits(out, is_negative ? -(uint64_t)value : (uint64_t)value, false);
}

static void put_hex(struct buffer *out, uint64_t value)
{
	buffer_put_text(out, "0x");
	put_digits(out, value, true);
}

static void put_hex_bytes(struct buffer *out, const char *bytes, size_t size, const char *between)
{
	for (size_t i = 0; i < size; i++)
		buffer_printf(out, "%s%02x", i ? between : "", (uint8_t)bytes[i]);
}

static bool put_elements(const struct printer *printer, const struct print_value *array,
			 uint64_t count, uint64_t size)
{
	if (!size || size > 8 || size & (size - 1))
		return false;
	buffer_put_text(printer->out, "{");
	for (size_t i = 0; i < MIN(count, array->size / size); i++) {
		buffer_put_text(printer->out, i ? "," : "");
		put_hex(printer->out, load_unsigned((const uint8_t *)array->bytes + i * size, size,
						    printer->format->kernel->swap));
	}
	buffer_put_text(printer->out, "}");
	return true;
}

/* The text or array that @node names, or NULL. */
static const struct print_value *bytes_of(const struct printer *printer,
					  const struct print_node *node)
{
	while (node->op == OP_CAST)
		node = node->first;
	return node->op == OP_FIELD && printer->values[node->value].bytes
		       ? &printer->values[node->value]
		       : NULL;
}

/* Groups of 32 bits, the highest first. */
static void put_mask(const struct printer *printer, const struct print_value *mask)
{
	const struct print_kernel *kernel = printer->format->kernel;
	size_t size = kernel->long_size, groups = mask->size / size * size / 4;

	for (size_t i = groups; i-- > 0;) {
		uint64_t word = load_unsigned((const uint8_t *)mask->bytes + i * 4 / size * size,
					      size, kernel->swap);

		buffer_printf(printer->out, "%08x%s", (uint32_t)(word >> i * 4 % size * 8),
			      i ? "," : "");
	}
}

static bool put_array(const struct printer *printer, const struct print_node *node)
{
	const struct print_value *array = bytes_of(printer, node->first);
	int64_t count, size;

	if (array && node->op == OP_MASK) {
		put_mask(printer, array);
		return true;
	}
	if (!array || !evaluate(printer, node->first->next, &count))
		return false;
	if (node->op == OP_ARRAY)
		return evaluate(printer, node->first->next->next, &size) &&
		       put_elements(printer, array, (uint64_t)count, (uint64_t)size);
	put_hex_bytes(printer->out, array->bytes, MIN((uint64_t)count, array->size),
		      node->op == OP_HEX ? " " : "");
	return true;
}

/* The name in a { number, "name" }, or NULL if it is anything else. */
static const char *pair_name(const struct print_node *pair)
{
	return pair->op == OP_PAIR && pair->first->op == OP_NUMBER && pair->first->next
		       ? pair->first->next->text
		       : NULL;
}

static bool put_symbolic(const struct printer *printer, const struct print_node *node)
{
	int64_t value;

	if (!evaluate(printer, node->first, &value))
		return false;
	for (const struct print_node *pair = node->first->next; pair; pair = pair->next) {
		if (pair_name(pair) && pair->first->value == value) {
			buffer_put_text(printer->out, pair_name(pair));
			return true;
		}
	}
	put_hex(printer->out, (uint64_t)value);
	return true;
}

static bool put_flags(const struct printer *printer, const struct print_node *node)
{
	const struct print_node *joint = node->first->next;
	const char *before = "";
	int64_t left;

	if (!joint || !joint->text || !evaluate(printer, node->first, &left))
		return false;
	for (const struct print_node *pair = joint->next; pair && left; pair = pair->next) {
		int64_t bits = pair_name(pair) ? pair->first->value : 0;

		if (bits && (left & bits) == bits) {
			buffer_put_text(printer->out, before);
			buffer_put_text(printer->out, pair_name(pair));
			before = joint->text;
			left &= ~bits;
		}
	}
	if (left) {
		buffer_put_text(printer->out, before);
		put_hex(printer->out, (uint64_t)left);
	}
	return true;
}

static bool put_string(const struct printer *printer, const struct print_node *node)
{
	const struct print_kernel *kernel = printer->format->kernel;
	int64_t value;

	while (node->op == OP_CHOICE) {
		if (!evaluate(printer, node->first, &value))
			return false;
		node = value ? node->first->next : node->first->next->next;
	}

	const struct print_value *text = bytes_of(printer, node);
	const char *constant;

	if (node->op == OP_SYMBOLIC)
		return put_symbolic(printer, node);
	if (node->op == OP_FLAGS)
		return put_flags(printer, node);
	if (node->op >= OP_HEX && node->op <= OP_MASK)
		return put_array(printer, node);
	if (node->text)
		buffer_put_text(printer->out, node->text);
	else if (text)
		buffer_put(printer->out, text->bytes, strnlen(text->bytes, text->size));
	else if (!evaluate(printer, node, &value))
		return false;
	else if ((constant = kernel->find_string(kernel->context, (uint64_t)value)))
		buffer_put_text(printer->out, constant);
	else
		put_hex(printer->out, (uint64_t)value);
	return true;
}

static void put_symbol(const struct printer *printer, uint64_t address, bool with_offset)
{
	const struct print_kernel *kernel = printer->format->kernel;
	uint64_t offset = 0;
	const char *name = kernel->find_symbol(kernel->context, address, &offset);

	if (name)
		buffer_put_text(printer->out, name);
	if (name && with_offset)
		buffer_put_text(printer->out, "+");
	if (!name || with_offset)
		put_hex(printer->out, name ? offset : address);
}

static bool put_network_address(struct buffer *out, const char *kind,
				const struct print_value *value)
{
	int family = !strcmp(kind, "I4") && value->size >= 4	 ? AF_INET
		     : !strcmp(kind, "I6c") && value->size >= 16 ? AF_INET6
								 : AF_UNSPEC;
	char text[INET6_ADDRSTRLEN];

	if (!strcmp(kind, "M") && value->size >= 6)
		put_hex_bytes(out, value->bytes, 6, ":");
	else if (inet_ntop(family, value->bytes, text, sizeof(text)))
		buffer_put_text(out, text);
	else
		return false;
	return true;
}

/* %*ph, whose width is a number of bytes. */
static bool put_dump(const struct printer *printer, const struct print_piece *piece, int64_t count)
{
	const struct print_value *array = bytes_of(printer, piece->argument);
	char joint = piece->pointer_kind[1];

	if (array)
		put_hex_bytes(printer->out, array->bytes, MIN((uint64_t)count, array->size),
			      joint == 'C'   ? ":"
			      : joint == 'D' ? "-"
			      : joint == 'N' ? ""
					     : " ");
	return array;
}

static bool put_pointer(const struct printer *printer, const struct print_piece *piece)
{
	const struct print_value *pointee = bytes_of(printer, piece->argument);
	char kind = piece->pointer_kind[0];
	int64_t address;

	if (pointee)
		return put_network_address(printer->out, piece->pointer_kind, pointee);
	if (!evaluate(printer, piece->argument, &address))
		return false;
	if (kind && strchr("sSfFB", kind))
		put_symbol(printer, (uint64_t)address, kind < 'a');
	else
		put_hex(printer->out, (uint64_t)address);
	return true;
}

static void put_integer(struct buffer *out, const struct print_piece *piece, int64_t value,
			int width, int precision)
{
	bool is_signed = piece->letter == 'd' || piece->letter == 'i';
	char pattern[32];

	value = as_type(value, (struct integer_type){ piece->size, is_signed });
	if (!width && precision < 0 && !piece->flags[0] && (is_signed || piece->letter == 'u')) {
		put_decimal(out, value, is_signed);
		return;
	}
	snprintf(pattern, sizeof(pattern), "%%%s*.*ll%c", piece->flags, piece->letter);
	buffer_printf(out, pattern, width, precision, (unsigned long long)value);
}

/* Pads what @out has from @start on. */
static void pad(struct buffer *out, size_t start, int width, bool on_right)
{
	size_t size = out->size - start, wanted = (size_t)abs(width);

	if (size >= wanted)
		return;
	buffer_put_repeated(out, ' ', wanted - size);
	if (on_right || width < 0 || out->failed)
		return;
	memmove(out->data + start + wanted - size, out->data + start, size);
	memset(out->data + start, ' ', wanted - size);
}

static bool put_conversion(const struct printer *printer, const struct print_piece *piece)
{
	struct buffer *out = printer->out;
	int64_t width = 0, precision = -1, value;
	size_t start = out->size;

	if ((piece->width && !evaluate(printer, piece->width, &width)) ||
	    (piece->precision && !evaluate(printer, piece->precision, &precision)))
		return false;
	if (piece->pointer_kind[0] == 'h')
		return put_dump(printer, piece, piece->width ? width : 1);
	width = MAX(MIN(width, WIDEST), -WIDEST);
	if (piece->letter == 's') {
		if (!put_string(printer, piece->argument))
			return false;
		out->size = start + MIN(out->size - start, (uint64_t)precision);
	} else if (piece->letter == 'p') {
		if (!put_pointer(printer, piece))
			return false;
	} else if (!evaluate(printer, piece->argument, &value)) {
		return false;
	} else if (piece->letter == 'c') {
		buffer_put(out, &(char){ (char)value }, (char)value != '\0');
	} else {
		put_integer(out, piece, value, (int)width, (int)MAX(MIN(precision, WIDEST), -1));
	}
	if (width)
		pad(out, start, (int)width, strchr(piece->flags, '-'));
	return true;
}

static bool put_pieces(const struct printer *printer)
{
	for (const struct print_piece *piece = printer->format->pieces; piece;
	     piece = piece->next) {
		buffer_put(printer->out, piece->literal, piece->literal_size);
		if (piece->letter && !put_conversion(printer, piece))
			return false;
	}
	return printer->format->pieces;
}

static void put_plain_value(const struct printer *printer, const struct field *field,
			    const struct print_value *value)
{
	if (!value->bytes && field->is_pointer)
		put_hex(printer->out, (uint64_t)value->integer);
	else if (!value->bytes)
		put_decimal(printer->out, value->integer, field->is_signed);
	else if (field->kind == FIELD_TEXT)
		buffer_put(printer->out, value->bytes, value->size);
	else if (field->element_size < 2 ||
		 !put_elements(printer, value, UINT64_MAX, field->element_size))
		put_hex_bytes(printer->out, value->bytes, value->size, "");
}

void print_format_put(const struct print_format *format, const struct print_value *values,
		      struct buffer *out)
{
	const struct printer printer = { format, values, out };
	size_t start = out->size;

	if (put_pieces(&printer))
		return;
	out->size = start;
	for (uint32_t i = 0; i < format->field_count; i++) {
		if (!values[i].is_present)
			continue;
		buffer_printf(out, "%s%s=", out->size > start ? " " : "", format->fields[i].name);
		put_plain_value(&printer, &format->fields[i], &values[i]);
	}
}
