/*
 * The reader of text traces: tracefs, trace-cmd report, atrace and perf script.
 *
 * A field's type is known only when all its values have been seen, and lines need not be in time
 * order. So opening the trace parses all of it (scan.c, bodies.c) into records in a spool
 * (records.c). Reading (read.c) takes them out in order and builds their payloads.
 */
#pragma once

#include "formats/reader.h"
#include "formats/text/head.h"
#include "formats/text/lines.h"
#include "formats/text/spool.h"
#include "formats/text/types.h"

struct text_frame {
	uint64_t address;
	const char *name; /* or NULL */
	bool in_user;
};

/* Followed by its frames, then by a stored_value and the text of each value. */
struct text_record {
	struct spool_header header;
	union {
		struct {
			uint64_t period, ip;
			/* 1 + the offset of the records with its kernel and user frames, or 0. */
			uint64_t stacks[2];
		};
		struct event_gap gap;
		const char *comm;
	};
	int32_t cpu, tid, pid;
	uint16_t type, origin;
	uint16_t frame_count, value_count;
	uint8_t kind, flags;
	bool in_user;
};

struct stored_value {
	uint16_t field, size;
};

enum record_role {
	ROLE_EVENT,
	ROLE_KERNEL_STACK,
	ROLE_USER_STACK
};

/* The event that the next lines may add to. */
struct open_event {
	struct text_type *type; /* NULL if there is none */
	struct text_record record;
	enum record_role role;
	unsigned context;
	bool takes_frames;     /* of perf script */
	struct substring comm; /* in the trace's arena; empty unless the task's name has changed */
	struct buffer values;
	size_t message_at; /* 1 + the offset in `values` of a last value that is a message, or 0 */
	ARRAY(struct text_frame) frames;
};

struct text_cpu {
	int64_t first, last; /* times of its events; valid if has_events */
	bool has_events, has_gap;
	struct event_gap gap; /* that its next event will end */
	/* By context, 1 + the offset of the event that a stack there would belong to, or 0. */
	uint64_t stack_owners[4];
	int32_t graph_tid; /* 1 + the tid that function_graph last switched to, or 0 */
};

struct text_file {
	struct trace *trace;
	struct text_types types;
	struct spool spool;
	struct intern_set frame_names, instances;
	ARRAY(struct text_cpu) cpus; /* the first stands for lines with no CPU */

	struct open_event open;
	struct text_values values;
	struct buffer bytes; /* a record on its way in, or a payload on its way out */
	int64_t time;
	uint64_t event_count, timed_count, tick_count;
	bool is_overwritten;
	uint64_t overwritten_count;

	uint64_t addresses[LIMIT_STACK_DEPTH];
	const char *names[LIMIT_STACK_DEPTH];
};

/* scan.c */
int text_scan(struct text_file *text, const struct file *file, struct error *err);

/*
 * bodies.c: each opens the event of a line, or notes its loss. 1, or 0 if the line is not fully
 * understood (the event is still open if its name could be read), or -1.
 */
int text_take_ftrace(struct text_file *text, const struct line_head *head, struct error *err);
int text_take_perf(struct text_file *text, const struct line_head *head, struct error *err);
int text_take_graph(struct text_file *text, char *line, struct error *err);
/* 1 if @line is a frame of the open event, 0 if not, or -1. */
int text_take_frame(struct text_file *text, const char *line, struct error *err);

/* records.c. Finds or adds; @cpu may be -1. */
struct text_cpu *text_cpu(struct text_file *text, int32_t cpu, struct error *err);
/* Closes the open event and opens one of @type, with text->values. */
int text_open_event(struct text_file *text, const struct line_head *head, struct text_type *type,
		    struct error *err);
int text_close_event(struct text_file *text, struct error *err);
/* Adds to the open event's message. False if it has none, or has no room. */
bool text_extend_message(struct text_file *text, const struct buffer *more);
/* Events of @cpu are missing from its last event to its next. With -1, those of every CPU. */
int text_note_gap(struct text_file *text, int32_t cpu, enum gap_cause cause, int64_t count,
		  struct error *err);
/* Adds the gaps that no event has ended. */
int text_finish_records(struct text_file *text, struct error *err);
