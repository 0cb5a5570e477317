#include "formats/message.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/cursor.h"
#include "symbols/symtab.h"

#define WIDEST_FIELD 256

struct message_maker {
	struct buffer text;
	struct symtab symbols; /* read when a message first names a function */
	bool has_read_symbols;
};

/* One conversion, such as %-8.3lx. */
struct specifier {
	char flags[8];
	int width, precision; /* the precision is -1 if there is none */
	unsigned size;
	char letter;
};

/* The kernel aligns each argument to its size, but to no more than 4. */
static uint64_t take_argument(struct cursor *arguments, unsigned size, bool is_signed)
{
	unsigned alignment = MIN(size, 4);

	cursor_bytes(arguments, (alignment - arguments->pos % alignment) % alignment);

	const uint8_t *at = cursor_bytes(arguments, size);

	if (!at)
		return 0;
	return is_signed ? (uint64_t)load_signed(at, size, arguments->swap)
			 : load_unsigned(at, size, arguments->swap);
}

static int read_width(const char **format, struct cursor *arguments)
{
	long width = 0;

	if (**format == '*') {
		++*format;
		width = (int32_t)take_argument(arguments, 4, true);
	}
	for (; isdigit((unsigned char)**format) && labs(width) <= WIDEST_FIELD; ++*format)
		width = width * 10 + (**format - '0');
	return (int)MAX(MIN(width, WIDEST_FIELD), -WIDEST_FIELD);
}

/* @format is just after the percent sign. Gives the place after the letter. */
static const char *read_conversion(const char *format, struct cursor *arguments, unsigned long_size,
				   struct specifier *out)
{
	size_t flag_count = strspn(format, "-+ #0");

	*out = (struct specifier){ .precision = -1, .size = 4 };
	memcpy(out->flags, format, MIN(flag_count, sizeof(out->flags) - 1));
	format += flag_count;
	out->width = read_width(&format, arguments);
	if (*format == '.') {
		format++;
		out->precision = read_width(&format, arguments);
	}
	if (*format && strchr("hlLzZt", *format)) {
		bool doubled = format[1] == *format;

		if (*format == 'h')
			out->size = doubled ? 1 : 2;
		else
			out->size = doubled || *format == 'L' ? 8 : long_size;
		format += 1 + doubled;
	}
	out->letter = *format;
	return format + (*format != '\0');
}

static void put_integer(struct buffer *text, const struct specifier *conversion,
			struct cursor *arguments)
{
	char format[32];
	uint64_t value =
		take_argument(arguments, conversion->size, strchr("di", conversion->letter));

	snprintf(format, sizeof(format), "%%%s*.*ll%c", conversion->flags, conversion->letter);
	if (!arguments->failed)
		buffer_printf(text, format, conversion->width, conversion->precision,
			      (unsigned long long)value);
}

static void put_string(struct buffer *text, const struct specifier *conversion, const char *string)
{
	int width = strchr(conversion->flags, '-') ? -abs(conversion->width) : conversion->width;

	buffer_printf(text, "%*.*s", width, conversion->precision, string);
}

static int put_symbol(struct trace *trace, uint64_t address, bool with_offset, struct error *err)
{
	struct message_maker *maker = trace->messages;

	if (!maker->has_read_symbols) {
		maker->has_read_symbols = true;
		if (trace_read_kallsyms(trace, &maker->symbols.text, err) < 0 ||
		    symtab_parse_kallsyms(&maker->symbols, err) < 0)
			return -1;
		symtab_sort(&maker->symbols);
	}

	const struct symbol *symbol = symtab_find(&maker->symbols, address);

	if (!symbol)
		buffer_printf(&maker->text, "0x%" PRIx64, address);
	else if (with_offset)
		buffer_printf(&maker->text, "%s+0x%" PRIx64, symbol->name,
			      address - symbol->address);
	else
		buffer_put_text(&maker->text, symbol->name);
	return 0;
}

static bool starts_with_text(struct cursor arguments)
{
	const char *text = cursor_string(&arguments);

	for (const char *at = text; *at; at++)
		if (!isprint((unsigned char)*at))
			return false;
	return *text;
}

/* @kind is the letter after %p, or some other character. */
static int put_pointer(struct trace *trace, char kind, struct cursor *arguments, struct error *err)
{
	/* Since Linux 4.16, what has to be dereferenced is stored as text. */
	if (isalnum((unsigned char)kind) && !strchr("sSfFxKe", kind) &&
	    starts_with_text(*arguments)) {
		buffer_put_text(&trace->messages->text, cursor_string(arguments));
		return 0;
	}

	uint64_t address =
		take_argument(arguments, trace->type_table.long_size == 4 ? 4 : 8, false);

	if (arguments->failed)
		return 0;
	if (kind && strchr("sSfF", kind))
		return put_symbol(trace, address, isupper((unsigned char)kind), err);
	buffer_printf(&trace->messages->text, "0x%" PRIx64, address);
	return 0;
}

/* From a conversion that has no argument or makes no sense, the format is copied as it is. */
static int put_formatted(struct trace *trace, const char *format, struct cursor *arguments,
			 struct error *err)
{
	struct buffer *text = &trace->messages->text;
	const char *percent;

	while ((percent = strchr(format, '%')) && !arguments->failed) {
		struct specifier conversion;

		buffer_put(text, format, (size_t)(percent - format));
		format = read_conversion(percent + 1, arguments,
					 trace->type_table.long_size == 4 ? 4 : 8, &conversion);
		if (conversion.letter == '%') {
			buffer_put_text(text, "%");
		} else if (conversion.letter == 's') {
			put_string(text, &conversion, cursor_string(arguments));
		} else if (conversion.letter == 'c') {
			put_string(text, &conversion, (char[]){ (char)cursor_u8(arguments), '\0' });
		} else if (conversion.letter == 'p') {
			if (put_pointer(trace, *format, arguments, err) < 0)
				return -1;
			while (isalnum((unsigned char)*format))
				format++;
		} else if (conversion.letter && strchr("diouxX", conversion.letter)) {
			put_integer(text, &conversion, arguments);
		} else {
			arguments->failed = true;
		}
		if (arguments->failed)
			format = percent;
	}
	buffer_put_text(text, format);
	return 0;
}

static int put_message(struct trace *trace, const struct event *event, struct error *err)
{
	const struct event_type *type = event->type;
	const struct field *format = event_type_field(type, "fmt", FIELD_INTEGER);
	const struct field *pointer =
		format ? format : event_type_field(type, "str", FIELD_INTEGER);
	uint32_t offset = type->fields[type->field_count - 1].offset;
	struct buffer *text = &trace->messages->text;

	if (!event->payload || offset > event->payload_size)
		return 0;

	struct cursor rest = cursor_over(event->payload + offset, event->payload_size - offset, 0,
					 trace->type_table.swap);
	uint64_t address = (uint64_t)field_integer(pointer, event);
	const char *string = map_get(&trace->kernel_strings, address);

	if (!pointer)
		buffer_put(text, rest.data, strnlen((const char *)rest.data, rest.size));
	else if (!string)
		buffer_printf(text, "0x%" PRIx64, address);
	else if (!format)
		buffer_put_text(text, string);
	else
		return put_formatted(trace, string, &rest, err);
	return 0;
}

int message_make(struct trace *trace, struct event *event, struct error *err)
{
	if (!trace->messages && !(trace->messages = calloc(1, sizeof(*trace->messages))))
		return error_no_memory(err);

	struct buffer *text = &trace->messages->text;

	text->size = 0;
	if (put_message(trace, event, err) < 0)
		return -1;
	if (text->size && text->data[text->size - 1] == '\n')
		text->size--;
	event->message = (struct event_message){ buffer_text(text), (uint32_t)text->size };
	return buffer_check(text, err);
}

void message_maker_free(struct message_maker *maker)
{
	if (!maker)
		return;
	buffer_free(&maker->text);
	symtab_free(&maker->symbols);
	free(maker);
}
