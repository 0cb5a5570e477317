/*
 * This reader takes the text of tracefs, trace-cmd report, atrace and perf script.
 *
 * A field's type is known only when all its values have been seen, and lines need not be in time
 * order. So opening the trace parses all of it (scan.c, bodies.c, perf_lines.c) into records in a
 * spool (records.c). Reading (read.c) takes them out in order and builds their payloads.
 *
 * Failure is sticky. Whatever passes a limit or cannot be written sets text_file.fault and carries
 * on, and the scan stops after that line. So the parsers only say whether they understood a line.
 */
#pragma once

#include "formats/reader.h"
#include "formats/text/head.h"
#include "formats/text/lines.h"
#include "formats/text/spool.h"
#include "formats/text/types.h"

/* Ends a message about a missing column, whose name follows. */
#define TEXT_COLUMN_ADVICE "read the perf.data itself, or print it again with perf script -F +"

struct text_frame {
	uint64_t address;
	const char *name; /* or NULL */
	bool in_user;
};

/*
 * In the spool, a record is followed by its frames, and then by a stored_value and the text of each
 * value.
 */
struct text_record {
	struct spool_header header;
	union {
		struct {
			uint64_t period, ip;
			/* Each is 0, or 1 + the offset of the kernel or user frames' record. */
			uint64_t stacks[2];
		};
		struct event_gap gap;
		struct event_switch context_switch;
		int32_t parent_tid;
		struct {
			const char *comm;
			bool exec;
		};
	};
	int32_t cpu, tid, pid;
	uint16_t type, origin;
	uint16_t frame_count, value_count;
	uint8_t kind, flags;
	bool in_user;
	bool is_deferred; /* stacks[1] is a cookie, which text_file.deferred_stacks may know */
};

struct stored_value {
	uint16_t field, size;
};

enum record_role {
	ROLE_EVENT,
	ROLE_KERNEL_STACK,
	ROLE_USER_STACK,
	ROLE_DEFERRED_STACK, /* the user frames of all samples with the same cookie */
};

/* The open event is the last one, to which the next lines may still add. */
struct open_event {
	struct text_type *type; /* NULL if there is none */
	struct text_record record;
	struct text_cpu *cpu;
	enum record_role role;
	uint64_t cookie;      /* of a deferred stack */
	bool takes_frames;    /* of perf script */
	const char *new_comm; /* NULL unless the task's name has changed */
	struct buffer values;
	size_t message_at; /* 1 + the offset in `values` of a last value that is a message, or 0 */
	ARRAY(struct text_frame) frames;
};

/* One CPU's buffer in one instance. Each such buffer loses events on its own. */
struct text_cpu {
	int32_t number; /* -1 for lines with no CPU column */
	uint16_t origin;
	int64_t first, last; /* times of its events; valid if has_events */
	bool has_events, has_gap;
	int64_t gap_start;
	struct event_gap gap; /* that its next event will end */
	/* Each context has 0, or 1 + the offset of the event that a stack would belong to. */
	uint64_t stack_owners[4];
	int32_t graph_tid; /* 1 + the tid that function_graph last switched to, or 0 */
};

struct text_file {
	struct trace *trace;
	struct error *fault; /* the opener's */
	struct text_types types;
	struct spool spool;
	struct intern_set frame_names, instances;
	struct map cpus_by_key;
	struct map deferred_stacks; /* cookie to 1 + the offset of the record with the frames */
	ARRAY(struct text_cpu *) cpus;

	struct open_event open;
	struct text_values values;
	struct buffer fields; /* a line's fields, cut off from the frame that follows them */
	struct buffer payload;
	int64_t time;
	uint64_t event_count, timed_count, tick_count;
	uint64_t task_record_count;

	/* These tell how well the lines keep to the order of time. */
	int64_t latest, longest_step_back;
	uint64_t halving_count; /* of lines with under half the time of the last on their CPU */

	/* The task of the lines that needed a CPU column and had none, or 0. */
	int32_t cpuless_tid;
	bool is_damaged;
	int64_t damage_start; /* of the first damage */
	bool is_overwritten;
	uint64_t overwritten_count;

	uint64_t addresses[LIMIT_STACK_DEPTH];
	const char *names[LIMIT_STACK_DEPTH];
};

/* In scan.c, this parses all of @file. It gives -1 with the cause in `fault`. */
int text_scan(struct text_file *text, const struct file *file);

/*
 * These, in bodies.c and perf_lines.c, open the event of a line. Each gives false if the line is
 * not fully understood, in which case the event is still open if its name could be read.
 */
bool text_take_ftrace(struct text_file *text, const struct line_head *head);
bool text_take_graph(struct text_file *text, char *line);
bool text_take_perf(struct text_file *text, const struct line_head *head);
/* Takes the tracepoint @name, whose fields are printed in @fields. */
bool text_take_fields(struct text_file *text, const struct line_head *head, struct substring name,
		      const char *fields);
/* These give false unless @line is a frame of the open event. */
bool text_take_frame(struct text_file *text, const char *line);
bool text_take_perf_frame(struct text_file *text, const char *line);

/* The rest are in records.c. */

/* Finds or adds the buffer of the instance and CPU that @head names. */
struct text_cpu *text_cpu(struct text_file *text, const struct line_head *head);
/* Empties text->values, for a line of the type that text_type_find() gives. */
struct text_values *text_start_values(struct text_file *text, struct substring name,
				      bool is_tracepoint);
/* Closes the open event and opens one with text->values. */
void text_open_event(struct text_file *text, const struct line_head *head);
void text_close_event(struct text_file *text);
/* Adds a frame to the open event. @name may be empty. */
void text_add_frame(struct text_file *text, uint64_t address, struct substring name, bool in_user);
/* Adds to the open event's message. Gives false if it has none, or has no room. */
bool text_extend_message(struct text_file *text, const struct buffer *more);
/* Adds perf's record of a switch, fork, exit or new name, at the time and CPU of @head. */
void text_add_task_record(struct text_file *text, const struct line_head *head,
			  struct text_record *record);
/* Notes that the buffer of @head lost @count events between its last event and its next. */
void text_note_loss(struct text_file *text, const struct line_head *head, int64_t count);
/* Notes that lines of any CPU are missing at this place in the text. */
void text_note_damage(struct text_file *text);
/* Adds the gaps that no event has ended. */
void text_finish_records(struct text_file *text);
