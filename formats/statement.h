/*
 * A statement is text that kwork adds to the files that it writes. It says what neither standard
 * format has a place for: which CPUs and tasks were recorded, and exactly where each gap lies.
 * Statements can be joined end to end. docs/journal.md lists the lines.
 */
#pragma once

#include "base/containers/array.h"
#include "base/containers/buffer.h"
#include "base/cursor.h"
#include "base/parse.h"
#include "event/event.h"

struct trace;

enum stated_tasks {
	TASKS_UNSTATED,
	TASKS_ALL,
	TASKS_SOME,
};

/*
 * What the file itself says about the part of the machine that was recorded. Many files say
 * nothing, so the model also draws its own conclusions from the events.
 */
struct stated_cover {
	const struct cpu_list *cpus; /* no other CPU was recorded; or NULL */
	enum stated_tasks tasks;
	ARRAY(int32_t) tids;   /* with TASKS_SOME, those that the file names; it may name none */
	bool follows_children; /* the tasks that those fork were recorded too */
};

struct stated_gap {
	int64_t start;
	int32_t cpu; /* -1 for all */
	struct event_gap gap;
};

/* The word for each enum gap_cause, in a statement and in the table `gaps`. */
extern const char *const gap_cause_names[];

/* These append lines to @out. */
void statement_put_cover(struct buffer *out, const struct stated_cover *cover);
/* Says that @cpu stops being recorded at @time, or that it is recorded again from @time. */
void statement_put_offline(struct buffer *out, int32_t cpu, int64_t time, bool is_offline);
void statement_put_gap(struct buffer *out, const struct stated_gap *gap);
/* Says that every gap is listed, so that readers ignore the format's own, rougher marks. */
void statement_put_gaps_are_complete(struct buffer *out);

/* Reads the rest of @text into the trace's cover and its stated gaps. */
int statement_read(struct trace *trace, struct cursor *text, struct error *err);
