/* A trace of any format says what it knows about itself, and gives its events in time order. */
#pragma once

#include "base/containers/intern.h"
#include "event/event_type.h"
#include "formats/input.h"
#include "formats/merge.h"
#include "formats/statement.h"
#include "symbols/build_id.h"
#include "symbols/symtab.h"

struct binary_id {
	const char *path;
	struct build_id build_id;
};

/* A buffer is one ftrace instance. */
struct trace_buffer {
	const char *name;  /* empty for the top one */
	const char *clock; /* or NULL */
	bool is_time;	   /* its events' times are given in nanoseconds */
};

/* Strings are NULL where the trace does not say. */
struct trace_info {
	const char *format;
	const char *hostname, *kernel, *arch;
	const char *recorder_version, *command_line;
	const char *clock;
	bool clock_is_not_time; /* event times are sequence numbers or cycles, or absent */
	bool big_endian;
	uint32_t long_size; /* the kernel's, or 0 */
	uint32_t page_size;
	uint32_t cpu_count;		    /* 0 if unknown */
	bool text_states_cpu_count;	    /* otherwise a text has the least count that fits */
	uint32_t offline_cpu_count;	    /* how many of those the file says were offline */
	ARRAY(struct trace_buffer) buffers; /* by event.origin; only a trace.dat has any */
	struct stated_cover cover;
	struct stated_machine stated;
	const char *unread_parts; /* a list of what the file holds and no event carries, or NULL */

	/* These tie a symbol table from elsewhere to the traced kernel. */
	struct build_id kernel_build_id;
	const char *kernel_anchor;	/* a symbol, such as _text ... */
	uint64_t kernel_anchor_address; /* ... and where it was */
	ARRAY(struct binary_id) binaries;
};

/* Gives what turns an event's time into nanoseconds since 1970, or NO_VALUE. */
static inline int64_t trace_wall_offset(const struct trace_info *info)
{
	return info->stated.has_wall_clock && !info->clock_is_not_time
		       ? info->stated.wall_clock_offset
		       : NO_VALUE;
}

struct trace_options {
	bool stacks; /* fill in event.stack */
	bool strict; /* damage is an error, not a warning */
	/* A tracefs folder or a trace of the same boot, to lend missing formats; or NULL. */
	const char *formats_from;
};

/* A tid's last known name and process, from a list saved at the end of the recording. */
struct saved_task {
	const char *comm; /* or NULL */
	int32_t pid;	  /* or -1 */
};

struct trace {
	struct trace_info info;
	struct type_table type_table;
	struct map saved_tasks;	   /* tid to struct saved_task */
	struct map kernel_strings; /* address to text: printk formats and string constants */
	/* A perf.data from a pid namespace has both tids in its tracepoints. These grow with them.
	 */
	struct map host_tids; /* from a tid in the namespace to the kernel's own */
	int64_t foreign_samples;
	ARRAY(struct cgroup_move)
	cgroup_moves; /* from a statement, and as perf's samples show them */
	ARRAY(const char *) warnings;
	uint64_t bytes_done, bytes_total; /* for a progress bar */
	size_t helper_threads;		  /* how many the reader keeps busy beside its own */

	const struct input *input;
	struct trace_options options;
	struct arena arena;
	const struct reader *reader;
	void *state;	    /* the reader's */
	struct merge merge; /* stays empty if the reader has no use for it */
	struct buffer message;
	struct symtab symbols; /* read when a message first names a function */
	bool has_read_symbols;
	unsigned damage_count;
	struct cpu_list stated_cpus; /* where info.cover.cpus points */

	/* These come from kwork's own statement in the file. The reader merges the gaps in. */
	ARRAY(struct stated_gap) stated_gaps; /* in order of their starts */
	struct intern_set stated_events;
	bool stated_gaps_are_complete, has_own_cover;
};

/* @input must outlive the trace, and may be opened again. Errors start with its name. */
struct trace *trace_open(const struct input *input, const struct trace_options *options,
			 struct error *err);
/*
 * Gives 1 with the next event in @event, 0 at the end, or -1. It is faster to take the plain events
 * at the start of trace->merge.row, and to call this when there is none.
 */
int trace_next(struct trace *trace, struct event *event, struct error *err);
/* Replaces @text with the trace's own copy of /proc/kallsyms; empty if it has none. */
int trace_read_kallsyms(struct trace *trace, struct buffer *text, struct error *err);
/* Does the same on any thread, and reports nothing. Gives false, and no @text, on any trouble. */
bool trace_try_kallsyms(const struct trace *trace, struct buffer *text);
/* Accepts NULL. */
void trace_close(struct trace *trace);
