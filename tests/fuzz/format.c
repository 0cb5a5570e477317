/* The libFuzzer target for format text, which also serves as an event and as a printk format. */
#include "event/print/format.h"
#include "event/print/message.h"
#include "tests/formats/drain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *any_symbol(void *context, uint64_t address, uint64_t *offset)
{
	*offset = address % 16;
	return address % 2 ? context : NULL;
}

static const char *any_string(void *context, uint64_t address)
{
	return address % 8 ? context : NULL;
}

static void print_fields(const struct event *event, const struct print_kernel *kernel,
			 struct arena *arena)
{
	const struct event_type *type = event->type;
	const struct print_format *format = print_format_compile(type->print_format, type->fields,
								 type->field_count, kernel, arena);
	struct print_value *values = arena_alloc(arena, type->field_count * sizeof(*values));
	SCOPED(buffer_free) struct buffer text = { 0 };

	for (uint32_t i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];

		values[i].is_present = true;
		if (field->kind == FIELD_INTEGER)
			values[i].integer = field_integer(field, event);
		else
			values[i].bytes = field_bytes(field, event, &values[i].size);
	}
	print_format_put(format, values, &text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(type_table_free) struct type_table table = { .long_size = size % 2 ? 4 : 8 };
	SCOPED(buffer_free) struct buffer message = { 0 };
	struct event event = { .payload = data, .payload_size = (uint32_t)size };
	struct value_name names[16];
	struct error err;

	if (type_table_add_format(&table, "ftrace", (const char *)data, size, &err) < 0 ||
	    !table.types.count ||
	    !(event.type = type_table_tracepoint(&table, table.types.items[0]->id, &err)))
		return 0;

	const char *string = event.type->print_format ? event.type->print_format : "%s";
	const struct print_kernel kernel = { table.long_size, false, any_symbol, any_string,
					     (void *)string };

	print_format_value_names(event.type, names, ARRAY_SIZE(names));
	if (event.type->has_message)
		message_make(&event, &kernel, &message);
	drain_fields(&event);
	print_fields(&event, &kernel, &table.arena);
	return 0;
}
