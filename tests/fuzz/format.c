/* The libFuzzer target for format text, which also serves as an event and as a printk format. */
#include <stdlib.h>

#include "event/format_text.h"
#include "event/print/format.h"
#include "formats/message.h"
#include "formats/reader.h"
#include "tests/formats/drain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *any_symbol(void *context, uint64_t address, uint64_t *offset)
{
	*offset = address % 16;
	return address % 2 ? context : NULL;
}

static const char *any_string(void *context, uint64_t address)
{
	return address % 2 ? context : NULL;
}

static void print_fields(struct trace *trace, const struct event *event)
{
	const struct event_type *type = event->type;
	const struct print_kernel kernel = { trace->type_table.long_size, false, any_symbol,
					     any_string, "name" };
	const struct print_format *format = print_format_compile(
		type->print_format, type->fields, type->field_count, &kernel, &trace->arena);
	struct print_value *values =
		arena_alloc(&trace->arena, (type->field_count + 1) * sizeof(*values));
	struct buffer text = { 0 };

	if (!format || !values)
		return;
	for (uint32_t i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];

		values[i].is_present = true;
		if (field->kind == FIELD_INTEGER)
			values[i].integer = field_integer(field, event);
		else
			values[i].bytes = field_bytes(field, event, &values[i].size);
	}
	print_format_put(format, values, &text);
	buffer_free(&text);
}

static void use_format(struct trace *trace, const uint8_t *data, size_t size)
{
	struct value_name names[16];
	struct error err;
	struct event event = { .payload = data, .payload_size = (uint32_t)size };

	event.type = type_table_tracepoint(&trace->type_table, trace->type_table.types.items[0]->id,
					   &err);
	if (!event.type)
		return;
	format_text_value_names(event.type, names, ARRAY_SIZE(names));
	if (event.type->has_message) {
		const struct field *format = event_type_field(event.type, "fmt", FIELD_INTEGER);

		map_put(&trace->kernel_strings, (uint64_t)field_integer(format, &event),
			(void *)event.type->print_format ?: "%s");
		if (message_make(trace, &event, &err) < 0)
			return;
	}
	drain_fields(&event);
	print_fields(trace, &event);
}

static void close_nothing(struct trace *trace)
{
	(void)trace;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct reader no_reader = { .close = close_nothing };
	struct trace *trace = calloc(1, sizeof(*trace));
	struct error err;

	if (!trace)
		return 0;
	trace->reader = &no_reader;
	trace->type_table.long_size = size % 2 ? 4 : 8;
	if (type_table_add_format(&trace->type_table, "ftrace", (const char *)data, size, &err) ==
		    0 &&
	    trace->type_table.types.count)
		use_format(trace, data, size);
	trace_close(trace);
	return 0;
}
