#include "analyze/reports/script_output.h"

#include <stdio.h>
#include <stdlib.h>

#define SHOW_FRAME (SHOW_IP | SHOW_SYM | SHOW_SYMOFF | SHOW_DSO)
#define UNKNOWN "[unknown]"
#define RECENT_BITS 10
#define LONGEST_RECENT_HEAD 96

/* This is all that decides the start of a tracepoint's line, but for the second's fraction. */
struct head_key {
	const char *comm, *name;
	int64_t tid, pid, cpu, second;
	bool is_aligned;
};

/* Most lines start as a recent one did, and copying that is far quicker than writing it. */
struct recent_head {
	struct head_key key;
	uint8_t size, fraction_at;
	char text[LONGEST_RECENT_HEAD];
};

static const struct {
	const char *name;
	unsigned fields; /* Any of these fields shows the column. */
} columns[SCRIPT_COLUMNS] = {
	{ "time_ns", SHOW_TIME },
	{ "cpu", SHOW_CPU },
	{ "tid", SHOW_TID },
	{ "pid", SHOW_PID },
	{ "comm", SHOW_COMM },
	{ "event", SHOW_EVENT },
	{ "period", SHOW_PERIOD },
	{ "ip", SHOW_IP },
	{ "symbol", SHOW_SYM },
	{ "offset", SHOW_SYMOFF },
	{ "module", SHOW_DSO },
	{ "trace", SHOW_TRACE },
	{ "stack", SHOW_IP | SHOW_SYM },
};

static bool shows_column(const struct script_output *output, size_t column)
{
	return output->fields & columns[column].fields &&
	       (output->most_frames || column != SCRIPT_COLUMNS - 1);
}

/* Gives the name that perf would print, or NULL if it is unknown. */
static const char *module_of(struct script_output *output, const struct replayed_frame *frame)
{
	if (frame->in_user)
		return frame->module;
	if (!frame->module)
		return "[kernel.kallsyms]";
	output->module.size = 0;
	buffer_printf(&output->module, "[%s]", frame->module);
	return buffer_text(&output->module);
}

static void put_name(struct sink *sink, const char *name, size_t width)
{
	struct cell cell = text_cell(name);

	cell_put_on_right(sink, &cell, width);
}

/* Gives its size. An unknown value is -1. */
static inline size_t put_number(struct sink *sink, int64_t value, size_t width, size_t least_digits)
{
	uint64_t magnitude = value < 0 ? 1 : (uint64_t)value;
	size_t digits = MAX(digit_count(magnitude), least_digits), size = (value < 0) + digits;

	if (size < width)
		sink_put_spaces(sink, width - size);
	if (value < 0)
		sink_put_char(sink, '-');
	sink_put_digits(sink, magnitude, digits);
	return size;
}

static void put_ids(struct script_output *output, const struct replayed_event *event)
{
	struct sink *sink = output->sink;

	put_number(sink, output->fields & SHOW_PID ? event->pid : event->tid, 7, 1);
	if (output->fields & SHOW_PID && output->fields & SHOW_TID) {
		sink_put_char(sink, '/');

		size_t size = put_number(sink, event->tid, 0, 1);

		sink_put_spaces(sink, 7 - MIN(size, 7));
	}
	sink_put_char(sink, ' ');
}

static inline void put_fraction(struct script_output *output, int64_t time)
{
	if (output->in_ns)
		put_number(output->sink, time % NS_PER_SECOND, 0, 9);
	else
		put_number(output->sink, time % NS_PER_SECOND / 1000, 0, 6);
}

/* Gives where the second's fraction stands in the sink. */
static size_t put_new_head(struct script_output *output, const struct replayed_event *event,
			   bool aligned)
{
	struct sink *sink = output->sink;
	size_t fraction_at = sink->size;
	char nameless[24];

	if (output->fields & SHOW_COMM) {
		if (!event->comm)
			snprintf(nameless, sizeof(nameless), ":%lld",
				 (long long)MAX(event->tid, -1));
		put_name(sink, event->comm ? event->comm : nameless, aligned ? 16 : 0);
		sink_put_char(sink, ' ');
	}
	if (output->fields & (SHOW_PID | SHOW_TID))
		put_ids(output, event);
	if (output->fields & SHOW_CPU && event->cpu != NO_VALUE) {
		sink_put_char(sink, '[');
		put_number(sink, event->cpu, 0, 3);
		sink_put_text(sink, "] ");
	}
	if (output->fields & SHOW_TIME) {
		put_number(sink, event->time / NS_PER_SECOND, 5, 1);
		sink_put_char(sink, '.');
		fraction_at = sink->size;
		put_fraction(output, event->time);
		sink_put_text(sink, ": ");
	}
	if (output->fields & SHOW_PERIOD && !event->is_tracepoint) {
		put_number(sink, event->period, 10, 1);
		sink_put_char(sink, ' ');
	}
	if (output->fields & SHOW_EVENT) {
		put_name(sink, event->name, output->event_width);
		sink_put_text(sink, ": ");
	}
	return fraction_at;
}

static inline struct recent_head *recent_for(const struct script_output *output,
					     const struct head_key *key)
{
	uint64_t mixed =
		(uintptr_t)key->name + ((uint64_t)key->tid << 24) + ((uint64_t)key->cpu << 46);

	return &output->heads[hash_u64(mixed) % (1U << RECENT_BITS)];
}

static inline bool is_same_head(const struct head_key *a, const struct head_key *b)
{
	return a->name == b->name && a->comm == b->comm && a->tid == b->tid && a->pid == b->pid &&
	       a->cpu == b->cpu && a->second == b->second && a->is_aligned == b->is_aligned;
}

static void put_head(struct script_output *output, const struct replayed_event *event, bool aligned)
{
	const struct head_key key = { event->comm, event->name, event->tid,
				      event->pid,  event->cpu,	event->time / NS_PER_SECOND,
				      aligned };
	struct recent_head *recent = recent_for(output, &key);
	struct sink *sink = output->sink;

	if (!event->is_tracepoint || event->time < 0) {
		put_new_head(output, event, aligned);
		return;
	}
	if (unlikely(SINK_SIZE - sink->size < 2 * LONGEST_RECENT_HEAD))
		sink_drain(sink);

	size_t start = sink->size;

	if (likely(is_same_head(&recent->key, &key))) {
		memcpy(sink->data + start, recent->text, LONGEST_RECENT_HEAD);
		sink->size += recent->fraction_at;
		if (output->fields & SHOW_TIME)
			put_fraction(output, event->time);
		sink->size = start + recent->size;
		return;
	}

	uint64_t drain_count = sink->drain_count;
	size_t fraction_at = put_new_head(output, event, aligned);

	if (sink->drain_count != drain_count || sink->size - start > LONGEST_RECENT_HEAD)
		return;
	recent->key = key;
	recent->size = (uint8_t)(sink->size - start);
	recent->fraction_at = (uint8_t)(fraction_at - start);
	memcpy(recent->text, sink->data + start, LONGEST_RECENT_HEAD);
}

static void put_frame(struct script_output *output, const struct replayed_frame *frame, char before)
{
	struct sink *sink = output->sink;

	sink_put_char(sink, before);
	if (output->fields & SHOW_IP)
		sink_printf(sink, "%16llx", (unsigned long long)frame->address);
	if (output->fields & SHOW_SYM) {
		sink_put_char(sink, ' ');
		put_name(sink, frame->symbol ? frame->symbol : UNKNOWN, 0);
		if (output->fields & SHOW_SYMOFF && frame->offset != NO_VALUE)
			sink_printf(sink, "+0x%llx", (unsigned long long)frame->offset);
	}
	if (output->fields & SHOW_DSO) {
		const char *module = module_of(output, frame);

		sink_put_text(sink, " (");
		put_name(sink, module ? module : UNKNOWN, 0);
		sink_put_char(sink, ')');
	}
}

static int put_line(struct script_output *output, const struct replayed_event *event,
		    struct error *err)
{
	bool shows_frames = output->fields & SHOW_FRAME;
	bool shows_chain = shows_frames && output->most_frames && event->stack != NO_VALUE;
	struct replayed_frame frame;
	int status = 0;

	put_head(output, event, !shows_chain);
	if (output->trace && output->trace->size)
		cell_put_text(output->sink,
			      &(struct cell){ CELL_TEXT, .bytes = (const char *)output->trace->data,
					      .size = output->trace->size });
	if (shows_frames && !shows_chain &&
	    (status = replay_frame(output->replay, event->place, 0, &frame, err)) > 0)
		put_frame(output, &frame, ' ');
	sink_put_char(output->sink, '\n');
	for (int64_t depth = 0;
	     shows_chain && depth < output->most_frames &&
	     (status = replay_frame(output->replay, event->stack, depth, &frame, err)) > 0;
	     depth++) {
		put_frame(output, &frame, '\t');
		sink_put_char(output->sink, '\n');
	}
	if (shows_chain)
		sink_put_char(output->sink, '\n');
	return MIN(status, 0);
}

/* The frames go innermost first, between semicolons. */
static int join_frames(struct script_output *output, int64_t stack, struct error *err)
{
	struct buffer *text = &output->stack;
	struct replayed_frame frame;
	int status = 0;

	text->size = 0;
	for (int64_t depth = 0;
	     depth < output->most_frames &&
	     (status = replay_frame(output->replay, stack, depth, &frame, err)) > 0;
	     depth++) {
		buffer_put_text(text, depth ? ";" : "");
		if (frame.symbol && output->fields & SHOW_SYM)
			buffer_put_text(text, frame.symbol);
		else
			buffer_printf(text, "0x%llx", (unsigned long long)frame.address);
	}
	return MIN(status, 0);
}

static struct cell number_cell(int64_t value)
{
	return value == NO_VALUE ? text_cell(NULL) : integer_cell(value);
}

static struct cell buffer_cell(struct buffer *text)
{
	return text_cell(text && text->size ? buffer_text(text) : NULL);
}

static int put_row(struct script_output *output, const struct replayed_event *event,
		   struct error *err)
{
	struct replayed_frame frame = { .offset = NO_VALUE };
	char address[24] = "";
	int has_place;

	if (join_frames(output, event->stack, err) < 0 ||
	    (has_place = replay_frame(output->replay, event->place, 0, &frame, err)) < 0)
		return -1;
	if (has_place)
		snprintf(address, sizeof(address), "0x%llx", (unsigned long long)frame.address);

	struct cell row[SCRIPT_COLUMNS] = {
		integer_cell(event->time),
		number_cell(event->cpu),
		number_cell(event->tid),
		number_cell(event->pid),
		text_cell(event->comm),
		text_cell(event->name),
		number_cell(event->period),
		text_cell(has_place ? address : NULL),
		text_cell(frame.symbol),
		number_cell(frame.offset),
		text_cell(has_place ? module_of(output, &frame) : NULL),
		buffer_cell(output->trace),
		buffer_cell(&output->stack),
	};

	for (size_t i = 0, shown = 0; i < SCRIPT_COLUMNS; i++)
		if (shows_column(output, i))
			row[shown++] = row[i];
	row_writer_put(&output->writer, row);
	return 0;
}

void script_output_start(struct script_output *output)
{
	size_t count = 0;

	for (size_t i = 0; i < SCRIPT_COLUMNS; i++)
		if (shows_column(output, i))
			output->columns[count++] = columns[i].name;
	if (output->style.format != ROWS_TEXT)
		row_writer_start(&output->writer, output->sink, output->style, output->columns,
				 count);
	else
		output->heads = allocate(1U << RECENT_BITS, sizeof(*output->heads));
}

int script_output_put(struct script_output *output, const struct replayed_event *event,
		      struct error *err)
{
	output->trace = output->fields & SHOW_TRACE ? replay_fields(output->replay) : NULL;
	return output->style.format == ROWS_TEXT ? put_line(output, event, err)
						 : put_row(output, event, err);
}

void script_output_finish(struct script_output *output, bool whole)
{
	row_writer_finish(&output->writer, whole);
	buffer_free(&output->stack);
	buffer_free(&output->module);
	free(output->heads);
}
