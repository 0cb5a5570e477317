/*
 * Prints an event, by handing the values of its format's expressions to kernel_printf(). Each
 * function gives false if the format asks for what cannot be known.
 */
#include <arpa/inet.h>

#include "event/print/tree.h"

struct printer {
	const struct print_format *format;
	const struct print_value *values;
	struct buffer *out;
	const struct print_node *argument; /* the next one, or NULL */
};

static bool evaluate(const struct printer *printer, const struct print_node *node, int64_t *result)
{
	return node && print_evaluate(printer->format, printer->values, node, result);
}

static void put_hex_bytes(struct buffer *out, const char *bytes, size_t size, const char *between)
{
	for (size_t i = 0; i < size; i++)
		buffer_printf(out, "%s%02x", i ? between : "", (uint8_t)bytes[i]);
}

static bool put_elements(const struct printer *printer, const struct print_value *array,
			 uint64_t count, uint64_t element_size)
{
	if (!element_size || element_size > 8 || element_size & (element_size - 1))
		return false;

	size_t size = (size_t)element_size;

	buffer_put_text(printer->out, "{");
	for (size_t i = 0; i < MIN(count, array->size / size); i++) {
		buffer_put_text(printer->out, i ? "," : "");
		print_hex(printer->out, load_unsigned((const uint8_t *)array->bytes + i * size,
						      size, printer->format->kernel->swap));
	}
	buffer_put_text(printer->out, "}");
	return true;
}

/* Gives the text or array that @node names, or NULL. */
static const struct print_value *bytes_of(const struct printer *printer,
					  const struct print_node *node)
{
	while (node->op == OP_CAST)
		node = node->first;
	return node->op == OP_FIELD && printer->values[node->value].bytes
		       ? &printer->values[node->value]
		       : NULL;
}

/* Prints a bit mask in groups of 32 bits, the highest first. */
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
	put_hex_bytes(printer->out, array->bytes, (size_t)MIN((uint64_t)count, array->size),
		      node->op == OP_HEX ? " " : "");
	return true;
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
	print_hex(printer->out, (uint64_t)value);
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
		print_hex(printer->out, (uint64_t)left);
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
		print_hex(printer->out, (uint64_t)value);
	return true;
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

/* Prints %ph, whose width is a number of bytes and whose last letter chooses what parts them. */
static void put_dump(struct buffer *out, const struct printf_spec *spec,
		     const struct print_value *array)
{
	char joint = spec->pointer_kind[1];

	put_hex_bytes(out, array->bytes, MIN((size_t)spec->width, array->size),
		      joint == 'C'   ? ":"
		      : joint == 'D' ? "-"
		      : joint == 'N' ? ""
				     : " ");
}

static bool take_integer(void *context, unsigned size, int64_t *value)
{
	struct printer *printer = context;

	(void)size;
	if (!evaluate(printer, printer->argument, value))
		return false;
	printer->argument = printer->argument->next;
	return true;
}

static enum pointee_result put_pointee(void *context, const struct printf_spec *spec)
{
	struct printer *printer = context;
	const struct print_node *argument = printer->argument;

	if (!argument)
		return POINTEE_FAILED;

	const struct print_value *pointee = bytes_of(printer, argument);
	bool is_put = true;

	if (spec->letter == 's')
		is_put = put_string(printer, argument);
	else if (!pointee)
		return spec->pointer_kind[0] == 'h' ? POINTEE_FAILED : POINTEE_IS_ADDRESS;
	else if (spec->pointer_kind[0] == 'h')
		put_dump(printer->out, spec, pointee);
	else
		is_put = put_network_address(printer->out, spec->pointer_kind, pointee);
	printer->argument = argument->next;
	return is_put ? POINTEE_PUT : POINTEE_FAILED;
}

static void put_plain_value(const struct printer *printer, const struct field *field,
			    const struct print_value *value)
{
	if (!value->bytes && field->is_pointer)
		print_hex(printer->out, (uint64_t)value->integer);
	else if (!value->bytes)
		print_decimal(printer->out, value->integer, field->is_signed);
	else if (field->kind == FIELD_TEXT)
		buffer_put(printer->out, value->bytes, value->size);
	else if (field->element_size < 2 ||
		 !put_elements(printer, value, UINT64_MAX, field->element_size))
		put_hex_bytes(printer->out, value->bytes, value->size, "");
}

void print_format_put(const struct print_format *format, const struct print_value *values,
		      struct buffer *out)
{
	struct printer printer = { format, values, out, format->list ? format->list->next : NULL };
	const struct printf_arguments arguments = { take_integer, put_pointee, &printer };
	size_t start = out->size;

	if (format->list && !kernel_printf(out, format->list->text, format->kernel, &arguments))
		return;
	out->size = start;
	for (uint32_t i = 0; i < format->field_count; i++) {
		if (!values[i].is_present)
			continue;
		buffer_printf(out, "%s%s=", out->size > start ? " " : "", format->fields[i].name);
		put_plain_value(&printer, &format->fields[i], &values[i]);
	}
}
