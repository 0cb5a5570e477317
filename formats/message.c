#include "formats/message.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/cursor.h"
#include "event/print/printf.h"
#include "symbols/symtab.h"

struct message_maker {
	struct buffer text;
	struct symtab symbols; /* read when a message first names a function */
	bool has_read_symbols;
};

/* An unpacker takes the arguments of one trace_printk() in turn. */
struct unpacker {
	struct trace *trace;
	struct cursor arguments;
	int status; /* -1 once the symbols could not be read, with the cause in `err` */
	struct error *err;
};

static const char *find_symbol(void *context, uint64_t address, uint64_t *offset)
{
	struct unpacker *unpacker = context;
	struct message_maker *maker = unpacker->trace->messages;

	if (!maker->has_read_symbols) {
		maker->has_read_symbols = true;
		if (trace_read_kallsyms(unpacker->trace, &maker->symbols.text, unpacker->err) < 0)
			unpacker->status = -1;
		else
			symtab_parse_kallsyms(&maker->symbols);
		symtab_sort(&maker->symbols);
	}

	const struct symbol *symbol = symtab_find(&maker->symbols, address);

	if (!symbol)
		return NULL;
	*offset = address - symbol->address;
	return symbol->name;
}

/* The kernel aligns each argument to its size, but to no more than 4. */
static bool take_integer(void *context, unsigned size, int64_t *value)
{
	struct cursor *arguments = &((struct unpacker *)context)->arguments;
	unsigned alignment = MIN(size, 4);

	cursor_bytes(arguments, (alignment - arguments->pos % alignment) % alignment);

	const uint8_t *at = cursor_bytes(arguments, size);

	if (at)
		*value = (int64_t)load_unsigned(at, size, arguments->swap);
	return at;
}

static bool starts_with_text(struct cursor arguments)
{
	const char *text = cursor_string(&arguments);

	for (const char *at = text; *at; at++)
		if (!isprint((unsigned char)*at))
			return false;
	return *text;
}

static enum pointee_result put_pointee(void *context, const struct conversion *conversion)
{
	struct unpacker *unpacker = context;

	/* Since Linux 4.16, a %p that has to follow its pointer is stored as text. */
	if (conversion->letter == 'p' && (strchr("sSfFxKe", conversion->pointer_kind[0]) ||
					  !starts_with_text(unpacker->arguments)))
		return POINTEE_IS_ADDRESS;
	buffer_put_text(&unpacker->trace->messages->text, cursor_string(&unpacker->arguments));
	return unpacker->arguments.failed ? POINTEE_FAILED : POINTEE_PUT;
}

/* From a conversion that has no argument or makes no sense, the format is copied as it is. */
static int put_formatted(struct trace *trace, const char *format, struct cursor packed,
			 struct error *err)
{
	struct unpacker unpacker = { trace, packed, 0, err };
	const struct print_kernel kernel = { .long_size = trace->type_table.long_size == 4 ? 4 : 8,
					     .find_symbol = find_symbol,
					     .context = &unpacker };
	const struct printf_arguments arguments = { take_integer, put_pointee, &unpacker };
	const char *rest = kernel_printf(&trace->messages->text, format, &kernel, &arguments);

	if (rest)
		buffer_put_text(&trace->messages->text, rest);
	return unpacker.status;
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
		print_hex(text, address);
	else if (!format)
		buffer_put_text(text, string);
	else
		return put_formatted(trace, string, rest, err);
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
