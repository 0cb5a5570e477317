/* Takes the records out of the spool as events. */
#include "formats/text/read.h"

#include <stdlib.h>

#define PROBED_SIZE 16

/* Only reading it all shows whether a text is a trace. */
static bool probe(const uint8_t *head, size_t size)
{
	return !memchr(head, '\0', MIN(size, PROBED_SIZE));
}

int text_reader_open(struct trace *trace, const struct file *file, struct error *err)
{
	struct text_file *text = trace->state = allocate(1, sizeof(*text));
	struct trace_info *info = &trace->info;

	trace->reader = &text_reader;
	*err = (struct error){ 0 };
	text->trace = trace;
	text->fault = text->types.fault = text->spool.fault = err;
	text->spool.file.fd = -1;
	info->big_endian = HOST_BIG_ENDIAN;
	if (text_scan(text, file) < 0)
		return -1;
	text_finish_records(text);
	if (spool_finish(&text->spool) < 0 ||
	    text_types_publish(&text->types, &trace->type_table, err) < 0)
		return -1;
	info->clock_is_not_time = text->event_count && !text->timed_count;
	if (info->clock_is_not_time)
		info->clock = text->tick_count ? "ticks" : "none";
	trace->bytes_total = spool_size(&text->spool);
	return 0;
}

static int open_text(struct trace *trace, struct error *err)
{
	return text_reader_open(trace, &trace->input->file, err);
}

static int fill_stack(struct text_file *text, const struct text_record *record,
		      struct event_stack *stack, struct error *err)
{
	for (size_t part = 0; part < ARRAY_SIZE(record->stacks); part++) {
		uint64_t link = record->stacks[part];

		if (part && record->is_deferred)
			link = (uintptr_t)map_get(&text->deferred_stacks, link);
		if (!link)
			continue;

		const struct text_record *holder = spool_look_up(&text->spool, link - 1, err);

		if (!holder)
			return -1;

		const struct text_frame *frames = (const void *)(holder + 1);

		for (size_t i = 0; i < holder->frame_count && stack->depth < LIMIT_STACK_DEPTH;
		     i++) {
			text->addresses[stack->depth] = frames[i].address;
			text->names[stack->depth++] = frames[i].name;
			if (!frames[i].in_user)
				stack->kernel_depth = stack->depth;
		}
	}
	stack->addresses = text->addresses;
	stack->names = text->names;
	return 0;
}

static void fill_payload(struct text_file *text, const struct text_record *record,
			 const struct text_type *type, struct event *event)
{
	const char *at =
		(const char *)(record + 1) + record->frame_count * sizeof(struct text_frame);

	text_payload_start(type, record->tid, record->flags, &text->payload);
	for (unsigned i = 0; i < record->value_count; i++) {
		struct stored_value stored;

		memcpy(&stored, at, sizeof(stored));
		at += sizeof(stored);
		text_payload_set(type,
				 &(struct text_value){ stored.field, { at, at + stored.size } },
				 &text->payload);
		at += stored.size;
	}
	event->payload = text->payload.data;
	event->payload_size = (uint32_t)text->payload.size;
}

static int fill_sample(struct text_file *text, const struct text_record *record,
		       struct event *event, struct error *err)
{
	const struct text_type *type = text->types.list.items[record->type];

	event->type = type->published;
	event->origin = record->origin;
	event->period = record->period;
	event->ip = record->ip;
	event->in_user = record->in_user;
	if (type->is_tracepoint)
		fill_payload(text, record, type, event);
	return text->trace->options.stacks ? fill_stack(text, record, &event->stack, err) : 0;
}

static int next_event(struct trace *trace, struct event *event, struct error *err)
{
	struct text_file *text = trace->state;
	const void *next;
	int status = spool_next(&text->spool, &next, err);

	if (status <= 0)
		return status;

	const struct text_record *record = next;

	trace->bytes_done = text->spool.bytes_out;
	event_init(event, record->kind, record->header.time, record->cpu);
	event->tid = record->tid;
	event->pid = record->pid;
	if (record->kind == EVENT_SAMPLE)
		return fill_sample(text, record, event, err) < 0 ? -1 : 1;
	if (record->kind == EVENT_GAP) {
		event->gap = record->gap;
	} else if (record->kind == EVENT_COMM) {
		event->comm = record->comm;
		event->exec = record->exec;
	} else if (record->kind == EVENT_SWITCH) {
		event->context_switch = record->context_switch;
	} else {
		event->parent_tid = record->parent_tid;
	}
	return 1;
}

static void close_text(struct trace *trace)
{
	struct text_file *text = trace->state;

	text_types_free(&text->types);
	spool_free(&text->spool);
	intern_free(&text->frame_names);
	intern_free(&text->instances);
	map_free(&text->cpus_by_key);
	map_free(&text->deferred_stacks);
	free(text->cpus.items);
	free(text->open.frames.items);
	buffer_free(&text->open.values);
	buffer_free(&text->fields);
	buffer_free(&text->payload);
	free(text);
}

const struct reader text_reader = { probe, open_text, next_event, NULL, close_text };
