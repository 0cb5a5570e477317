#include "event/print/message.h"

#include <ctype.h>

#include "base/cursor.h"

/* An unpacker takes the arguments of one trace_printk() in turn. */
struct unpacker {
	struct cursor arguments;
	struct buffer *out;
};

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

static enum pointee_result put_pointee(void *context, const struct printf_spec *spec)
{
	struct unpacker *unpacker = context;

	/* Since Linux 4.16, a %p that has to follow its pointer is stored as text. */
	if (spec->letter == 'p' &&
	    (strchr("sSfFxKe", spec->pointer_kind[0]) || !starts_with_text(unpacker->arguments)))
		return POINTEE_IS_ADDRESS;
	buffer_put_text(unpacker->out, cursor_string(&unpacker->arguments));
	return unpacker->arguments.failed ? POINTEE_FAILED : POINTEE_PUT;
}

/* From a conversion that has no argument or makes no sense, the format is copied as it is. */
static void put_formatted(struct buffer *out, const char *format, struct cursor packed,
			  const struct print_kernel *kernel)
{
	struct unpacker unpacker = { packed, out };
	const struct printf_arguments arguments = { take_integer, put_pointee, &unpacker };
	const char *rest = kernel_printf(out, format, kernel, &arguments);

	if (rest)
		buffer_put_text(out, rest);
}

static void put_message(struct buffer *out, const struct event *event,
			const struct print_kernel *kernel)
{
	const struct event_type *type = event->type;
	const struct field *format = event_type_field(type, "fmt", FIELD_INTEGER);
	const struct field *pointer =
		format ? format : event_type_field(type, "str", FIELD_INTEGER);
	uint32_t offset = type->fields[type->field_count - 1].offset;

	if (!event->payload || offset > event->payload_size)
		return;

	struct cursor rest =
		cursor_over(event->payload + offset, event->payload_size - offset, 0, kernel->swap);
	uint64_t address = (uint64_t)field_integer(pointer, event);
	const char *string = kernel->find_string(kernel->context, address);

	if (!pointer)
		buffer_put(out, rest.data, strnlen((const char *)rest.data, rest.size));
	else if (!string)
		print_hex(out, address);
	else if (!format)
		buffer_put_text(out, string);
	else
		put_formatted(out, string, rest, kernel);
}

void message_make(struct event *event, const struct print_kernel *kernel, struct buffer *text)
{
	text->size = 0;
	put_message(text, event, kernel);
	if (text->size && text->data[text->size - 1] == '\n')
		text->size--;
	event->message = (struct event_message){ buffer_text(text), (uint32_t)text->size };
}
