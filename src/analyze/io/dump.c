#include "analyze/io/dump.h"

#include <unistd.h>

#include "output/cell.h"
#include "store/read/database.h"

#define BYTES_PER_LINE 16

static void put_name(struct sink *sink, const char *before, const char *name)
{
	struct cell cell = text_cell(name);

	sink_put_text(sink, before);
	cell_put_text(sink, &cell);
}

static void put_sample(struct sink *sink, const struct event *event)
{
	put_name(sink, " ", event->type->full_name);
	if (!event->type->is_tracepoint)
		sink_printf(sink, " ip=0x%llx period=%llu", (unsigned long long)event->ip,
			    (unsigned long long)event->period);
	for (uint32_t i = 0; i < event->type->field_count; i++) {
		const struct field *field = &event->type->fields[i];
		struct cell cell = { .type = field->kind == FIELD_TEXT ? CELL_TEXT : CELL_BLOB };

		if (field->is_common || !field_is_present(field, event))
			continue;
		put_name(sink, " ", field->name);
		sink_put_char(sink, '=');
		if (field->kind == FIELD_INTEGER)
			sink_printf(sink, field->is_pointer ? "0x%llx" : "%lld",
				    (long long)field_integer(field, event));
		else if ((cell.bytes = field_bytes(field, event, &cell.size)))
			cell_put_text(sink, &cell);
	}
	for (uint32_t at = 0; at < event->payload_size; at++) {
		if (at % BYTES_PER_LINE == 0)
			sink_printf(sink, "\n  %04x:", at);
		sink_printf(sink, " %02x", event->payload[at]);
	}
}

static void put_event(struct sink *sink, const struct event *event)
{
	static const char *const kinds[] = {
		[EVENT_SAMPLE] = "SAMPLE", [EVENT_GAP] = "GAP",	  [EVENT_COMM] = "COMM",
		[EVENT_FORK] = "FORK",	   [EVENT_EXIT] = "EXIT", [EVENT_SWITCH] = "SWITCH",
		[EVENT_MMAP] = "MMAP",
	};

	sink_printf(sink, "%lld cpu=%d tid=%d %s", (long long)event->time, event->cpu, event->tid,
		    kinds[event->kind]);
	if (event->kind == EVENT_SAMPLE)
		put_sample(sink, event);
	else if (event->kind == EVENT_GAP)
		sink_printf(sink, " until=%lld", (long long)event->gap.end);
	else if (event->kind == EVENT_COMM)
		put_name(sink, " ", event->comm);
	else if (event->kind == EVENT_FORK)
		sink_printf(sink, " parent=%d", event->parent_tid);
	else if (event->kind == EVENT_SWITCH)
		sink_put_text(sink, event->context_switch.out ? " out" : " in");
	else if (event->kind == EVENT_MMAP)
		put_name(sink, " ", event->mmap->path);
	sink_put_char(sink, '\n');
}

int dump_trace(const struct input *input, const struct trace_options *options, struct error *err)
{
	static struct sink sink;
	struct event event;
	int status = 0;

	if (input_is_database(input))
		return error_set(err, "%s: -D needs the trace; a database keeps no raw events",
				 input->name);

	struct trace *trace = trace_open(input, options, err);

	if (!trace)
		return -1;
	sink_start(&sink, STDOUT_FILENO, "standard output");
	while (!sink.failed && (status = trace_next(trace, &event, err)) > 0)
		put_event(&sink, &event);
	trace_close(trace);
	sink_drain(&sink);
	return status < 0 ? -1 : sink_flush(&sink, err);
}
