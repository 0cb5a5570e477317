/*
 * The event stream. Every reader yields these, in time order, and nothing after formats/ knows
 * which file format they came from.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct event_type;

/* All kernels share these bits of a tracepoint's common_flags. */
enum event_flag {
	EVENT_FLAG_IRQS_OFF = 0x01,
	EVENT_FLAG_NEED_RESCHED = 0x04,
	EVENT_FLAG_HARD_IRQ = 0x08,
	EVENT_FLAG_SOFTIRQ = 0x10,
	EVENT_FLAG_NMI = 0x40,
};

/* Gives 0 for an event in a task, 1 in a softirq, 2 in a hard irq and 3 in an NMI. */
static inline unsigned event_flags_context(unsigned flags)
{
	return flags & EVENT_FLAG_NMI	     ? 3
	       : flags & EVENT_FLAG_HARD_IRQ ? 2
					     : !!(flags & EVENT_FLAG_SOFTIRQ);
}

enum event_kind {
	EVENT_SAMPLE, /* a tracepoint hit, or a sample of a software or PMU event */
	EVENT_GAP,    /* events are missing, from `time` to `gap.end` */
	EVENT_COMM,   /* task `tid` is named `comm` */
	EVENT_FORK,   /* task `tid` is a new child of `parent_tid` */
	EVENT_EXIT,   /* task `tid` is exiting */
	EVENT_SWITCH, /* task `tid` leaves or enters the CPU: perf's --switch-events */
	EVENT_MMAP,   /* process `pid` maps a file */
};

enum gap_cause {
	GAP_LOST,	 /* the buffer was full */
	GAP_OVERWRITTEN, /* the buffer wrapped, so this CPU's data starts late */
	GAP_THROTTLED,	 /* the kernel paused sampling */
	GAP_DAMAGED,	 /* the file is cut short or corrupt */
	GAP_OFFLINE,	 /* the CPU was offline, or back but not yet recorded again */
	GAP_SUSPENDED,	 /* the machine was asleep; only the model finds these */
};

/* The gap lasts to the end of the trace. */
#define GAP_OPEN_END INT64_MAX

/*
 * A gap is announced at its start, so that nothing that ends inside it is paired. It comes after
 * all events of that nanosecond, on every CPU.
 */
struct event_gap {
	int64_t end;
	int64_t count; /* NO_VALUE if unknown */
	enum gap_cause cause;
};

struct event_switch {
	bool out;
	bool preempted;
	int32_t other_tid; /* the task switched to or from, or -1 */
	int32_t other_pid;
};

struct event_mmap {
	uint64_t start;
	uint64_t length;
	uint64_t file_offset;
	const char *path;
	const uint8_t *build_id; /* NULL unless the record carries one */
	uint32_t build_id_size;
};

/* A counter that was read with a sample. The value is its running total. */
struct counter_value {
	const struct event_type *type;
	uint64_t id; /* of the opened counter: one per event and CPU */
	uint64_t value;
};

struct event_counters {
	const struct counter_value *values;
	uint32_t count;
	bool per_thread;		/* inherited: each thread has its own totals under one id */
	int64_t enabled_ns, running_ns; /* running totals too; NO_VALUE if not recorded */
};

/* A call chain has its innermost frame first. */
struct event_stack {
	const uint64_t *addresses;
	const char *const *names; /* one per frame if the trace gives names, else NULL */
	uint32_t depth;
	uint32_t kernel_depth; /* the frames after these are in user space */
};

struct event_message {
	const char *text;
	uint32_t size;
};

/* Its pointers are valid until the next event is read. */
struct event {
	int64_t time; /* 0 where the trace records none, or for what held from the start */
	enum event_kind kind;
	int32_t cpu; /* -1 if unknown; for a gap, all CPUs */
	int32_t tid; /* -1 if unknown */
	int32_t pid; /* the thread group, or -1 */
	/* The number of its ftrace instance or perf attribute: two may record one tracepoint. */
	uint32_t origin;

	/* Only samples have these. */
	const struct event_type *type;
	const uint8_t *payload; /* a tracepoint's fields, in the trace's byte order, or NULL */
	uint32_t payload_size;
	bool in_user;			       /* `ip` is in user space */
	uint64_t ip;			       /* 0 if not recorded */
	uint64_t period;		       /* how many occurrences the sample stands for */
	struct event_stack stack;	       /* depth is 0 unless stacks were asked for */
	const struct event_counters *counters; /* or NULL */

	union {
		struct event_gap gap;
		struct event_switch context_switch;
		const struct event_mmap *mmap;
		int32_t parent_tid;
		struct event_message message; /* of a sample whose type has one */
		struct {
			const char *comm;
			bool exec;
		};
	};
};
