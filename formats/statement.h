/*
 * A statement is text that kwork adds to the files that it writes. It says what neither standard
 * format has a place for: which events, CPUs and tasks were recorded, exactly where each gap lies,
 * and what only the running machine could tell. Statements can be joined end to end.
 * docs/journal.md lists the lines.
 */
#pragma once

#include "base/containers/array.h"
#include "base/containers/buffer.h"
#include "base/containers/map.h"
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

/* Events give a block device as its major number, shifted by this, plus its minor. */
#define DEVICE_MINOR_BITS 20

/* The task that was on a CPU at some moment of the recording. */
struct stated_holder {
	int32_t cpu, tid;
};

/* What only the running machine could tell. Any of it may be absent. */
struct stated_machine {
	bool has_wall_clock;
	int64_t wall_clock_offset; /* an event's time plus this is nanoseconds since 1970, in UTC */
	const char *boot_id;
	int64_t period_start, period_end; /* of the recording; the end is 0 if unknown */
	ARRAY(struct stated_holder) holders;
	bool cgroups_are_late;	/* they were read after the events, and not before them */
	struct map cgroups;	/* a tid to the path of its cgroup, which is empty if unknown */
	struct map devices;	/* a block device's number, as events have it, to its name */
	struct map idle_states; /* see stated_idle_state() */
};

/* From `time` on, the task is in that cgroup. */
struct cgroup_move {
	int64_t time;
	int32_t tid;
	bool takes_threads; /* If the task leads a process, all its threads move. */
	const char *path;   /* NULL if unknown */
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

/* Says that the tracepoint @name, as system:name, was enabled, even if it never fires. */
void statement_put_event(struct buffer *out, const char *name);
void statement_put_wall_clock(struct buffer *out, int64_t offset);
void statement_put_boot_id(struct buffer *out, const char *boot_id);
/* Says that all events were being recorded from @start to @end, on the trace's clock. */
void statement_put_period(struct buffer *out, int64_t start, int64_t end);
/* A @tid of 0 is the idle task. */
void statement_put_holder(struct buffer *out, int32_t cpu, int32_t tid);
void statement_put_cgroup(struct buffer *out, int32_t tid, const char *path);
/* Says that the cgroups were read after the events, as they are for a ring. */
void statement_put_cgroups_are_late(struct buffer *out);
/* Says that the one task @tid is in @path from @time on. A NULL @path is unknown. */
void statement_put_move(struct buffer *out, int32_t tid, int64_t time, const char *path);
void statement_put_device(struct buffer *out, uint32_t device, const char *name);
/* A @cpu of -1 stands for each CPU that has no line of its own for @index. */
void statement_put_idle_state(struct buffer *out, int32_t cpu, uint32_t index, const char *name);
/* Says what @machine holds, but for its period and holders, which a cut may make untrue. */
void statement_put_machine(struct buffer *out, const struct stated_machine *machine);

/* Gives the name of an idle state, or NULL. */
const char *stated_idle_state(const struct stated_machine *machine, int32_t cpu, uint32_t index);

/* Reads the rest of @text into the trace. */
int statement_read(struct trace *trace, struct cursor *text, struct error *err);
