/* The libFuzzer target for format text, which also serves as an event and as a printk format. */
#include <stdlib.h>

#include "formats/format_text.h"
#include "formats/message.h"
#include "formats/reader.h"
#include "tests/readers/drain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use_format(struct trace *trace, const uint8_t *data, size_t size)
{
	struct value_name names[16];
	struct error err;
	struct event event = { .payload = data, .payload_size = (uint32_t)size };

	event.type = catalog_tracepoint(&trace->catalog, trace->catalog.types.items[0]->id, &err);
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
	trace->catalog.long_size = size % 2 ? 4 : 8;
	if (catalog_add_format(&trace->catalog, "ftrace", (const char *)data, size, &err) == 0 &&
	    trace->catalog.types.count)
		use_format(trace, data, size);
	trace_close(trace);
	return 0;
}
