/* What the BPF programs and the recorder both see. It has one layout at any word size. */
#pragma once

#include <stdint.h>

#define SOFTIRQ_SLOTS 16
#define HARDIRQ_DEPTH 4
#define HCALL_SLOTS 4
#define HANDLER_NAME_SIZE 128
#define TASK_NAME_SIZE 16
#define MOST_TRIGGERS 8
#define WAIT_SLOTS 16384
#define CACHE_LINE 128
/* A row has half of the 64 buckets of a log2 histogram. The upper half is seldom needed. */
#define ROW_BUCKETS 32

/* Calls to these helper numbers, which no kernel has, are replaced before a program is loaded. */
enum placeholder_call {
	CALL_PREEMPT_DISABLE = 0x6b770001,
	CALL_PREEMPT_ENABLE,
};

enum hook_role {
	ROLE_RAISE,
	ROLE_ENTRY,
	ROLE_EXIT,
	ROLE_WHOLE_RUN, /* one event, after the end */
	ROLE_HCALL_ENTRY,
	ROLE_HCALL_EXIT,
	ROLE_SWITCH,
	ROLE_WAKING,
	ROLE_BIRTH,
	ROLE_FETCH, /* attached to nothing: the recorder runs it */
};

enum hook_raise {
	RAISED_NEVER,
	RAISED_ON_CPU,	  /* pending from the first raise of the vector on this CPU */
	RAISED_ANYWHERE,  /* from the latest raise of the same key */
	RAISED_BY_EXPIRY, /* from the time that the latest start asked for */
};

/* Where a CPU keeps an open run, from the outermost. All but the last belong to its task. */
enum run_slot {
	SLOT_WORK,
	SLOT_SOFTIRQ,
	SLOT_INNER_WORK, /* a bottom-half work item, which runs inside a softirq */
	SLOT_CALLBACK,	 /* a timer or a tasklet, inside a softirq */
	SLOT_HARDIRQ,	 /* the bottom of a stack */
	TASK_SLOTS = SLOT_HARDIRQ,
};

/* The analyzer uses the same numbers. */
enum run_level {
	IN_TASK,
	IN_SOFTIRQ,
	IN_HARDIRQ,
	RUN_LEVELS,
};

enum spot_kind {
	SPOT_NONE,
	SPOT_FIELD,	 /* in a tracepoint's record */
	SPOT_DATA_LOC,	 /* a string further on in the record */
	SPOT_STRING,	 /* a field that points to a string */
	SPOT_ARGUMENT_1, /* of a raw tracepoint */
	SPOT_ARGUMENT_2,
	SPOT_MEMBER, /* of the structure that the first argument points to */
};

/* Where a program finds one value. */
struct spot {
	uint16_t offset;
	uint8_t size;
	uint8_t kind;
};

enum limit_match {
	MATCH_ANY,
	MATCH_NUMBER, /* the irq, vector, opcode or tid */
	MATCH_WHAT,
	MATCH_TASK_NAME,
};

/* A --trigger. */
struct limit {
	uint64_t ns;
	uint64_t value;
	uint64_t task_name[TASK_NAME_SIZE / 8];
	uint16_t match;
	uint16_t tables;  /* it limits the spans of each enum row_table whose bit is set */
	uint32_t trigger; /* its place on the command line */
};

/*
 * What one program does. There is one BPF function, loaded once for each tracepoint with its own
 * copy of this as a constant, and the verifier removes the code that the copy rules out.
 */
struct hook {
	uint64_t interval_ns;
	uint8_t role, raise, slot;
	uint8_t kind;	  /* shared by the hooks whose events pair up */
	uint8_t is_spare; /* it follows its twin, and acts only on the events that the twin missed
			   */
	uint8_t sums, keeps_histograms, times_tasks, parks_runs, times_wakeups, times_preemptions;
	uint8_t padding[6];
	struct spot key;    /* the same in a raise, an entry and an exit; for a task, its tid */
	struct spot number; /* the irq, vector or opcode */
	struct spot name, function;
	struct spot result; /* whether it was handled, an hcall's result or a task's state */
	struct spot time;   /* a duration, or a moment on an hrtimer's clock */
	struct spot task_name;
	uint16_t limit_count;
	struct limit limits[MOST_TRIGGERS];
};

_Static_assert(__builtin_offsetof(struct hook, limit_count) % 8 == 6,
	       "32-bit x86 would pad before `limits` otherwise than BPF does");

enum row_table {
	ROW_RUN,
	ROW_DELAY,
	ROW_HCALL,
	ROW_TASK,	 /* its CPU time, and its slices as spans */
	ROW_WAKEUP,	 /* a task's waits since a wakeup */
	ROW_PREEMPTION,	 /* and since it left a CPU runnable */
	ROW_LAST_HOLDER, /* no sums: this task had the CPU when the interval ended */
};

/*
 * A delay has two starts: its first raise and its last. So has a wakeup: the expiry of the timer
 * behind it, and the wakeup itself. Mostly the two are one moment, and then one row serves both.
 */
enum row_origin {
	FROM_FIRST = 1,
	FROM_LAST = 2,
};

struct row_key {
	uint64_t what; /* a function, the hash of a name, or an hcall's result */
	uint32_t interval;
	uint32_t number;
	uint32_t tid;
	uint16_t cpu;
	uint16_t writer; /* the CPU that adds to the row: a work item may end on another */
	uint8_t table, kind, level, handled;
	uint8_t life;	 /* tells apart the tasks that have had one tid */
	uint8_t origins; /* bits of enum row_origin */
	uint8_t is_long; /* its spans are of the upper half of the buckets */
	uint8_t padding;
};

struct spans {
	uint64_t count, total, min, max, max_start, first, last;
};

struct row_sums {
	struct spans spans;
	uint64_t self;
	uint64_t held; /* the CPU, in this interval */
	uint32_t incomplete;
	uint32_t pid;
	char task_name[TASK_NAME_SIZE];
	uint32_t buckets[ROW_BUCKETS];
};

enum wait_kind {
	WAIT_WOKEN,
	WAIT_WOKEN_EARLY, /* on its way to sleep, so it may be asleep after all */
	WAIT_PREEMPTED,
};

struct open_wait {
	uint64_t start;
	uint64_t expiry; /* of the hrtimer that woke it, or else `start` */
	uint32_t tid;	 /* 0 in a free slot */
	uint16_t cpu;	 /* where it is expected to run */
	uint16_t kind;
};

/* The tids that leave the same remainder by WAIT_SLOTS share one. */
struct wait_slot {
	struct open_wait wait;
	uint64_t has_spilled; /* it has been found taken, so the hash table may have such tids */
};

struct open_run {
	uint64_t start; /* 0 in a free slot */
	uint64_t key;
	uint64_t what;
	uint64_t mark;	 /* the CPU's unclaimed time when the run last got the CPU */
	uint64_t self;	 /* before that */
	uint64_t expiry; /* of an hrtimer, or 0 */
	uint32_t number;
	uint16_t cpu;
	uint8_t kind, level;
};

struct task_runs {
	struct open_run slots[TASK_SLOTS];
};

/* The CPU time that runs of one level have claimed. Only programs of that level write it. */
struct claims {
	uint64_t ns;
	uint64_t interval; /* of the latest claim */
	uint64_t ns_before_interval;
};

struct softirq_raises {
	uint64_t first, last;
	uint64_t served; /* the latest entry */
};

struct breach {
	struct row_key source;
	char task_name[TASK_NAME_SIZE];
	uint64_t start, end; /* `end` is 0 until there is one */
	uint64_t trigger;
};

struct __attribute__((aligned(CACHE_LINE))) cpu_probes {
	/* `tid` is written after `slice_start` and read before it, so that a stale copy shows. */
	uint32_t tid, pid;
	uint32_t is_named; /* `pid` and `task_name` are set */
	uint32_t hardirq_depth;
	char task_name[TASK_NAME_SIZE];
	uint64_t slice_start; /* 0 before the first switch */
	uint64_t interrupted_before_slice;

	struct claims claims[RUN_LEVELS];
	struct task_runs task;
	struct open_run hardirqs[HARDIRQ_DEPTH];
	struct open_run hcalls[HCALL_SLOTS];
	uint64_t hcall_depth;
	struct softirq_raises raises[SOFTIRQ_SLOTS];
	uint64_t switches;
	uint64_t overflows;
	uint64_t rescues;     /* events that a spare program acted on */
	uint64_t preemptions; /* of programs that could not keep the CPU */
	struct breach breach;
};

/* Each tid has a byte: how often it has been born, and whether it left a CPU inside a run. */
#define MARK_LIFE 0x7f
#define MARK_PARKED 0x80

struct task_marks {
	uint8_t of[8];
};

union handler_name {
	char text[HANDLER_NAME_SIZE];
	uint64_t words[HANDLER_NAME_SIZE / 8];
};

/*
 * While bpf(2) reads or deletes a map's element, the kernel skips that CPU's tracepoint programs.
 * So the recorder maps the arrays into its memory, and has a program fetch from the hash tables.
 */
struct fetch {
	struct row_key key;
	uint32_t wants_name; /* that of key.what; otherwise the row, which is then removed */
	uint32_t found;
	struct row_sums row;
	union handler_name name;
};

struct control {
	uint64_t start, stop; /* events count from the first and before the second */
	uint64_t resumed;     /* what began before this breaches no limit */
	struct row_sums blank;
	struct fetch fetch;
};

/* The name must be padded with NULs. */
static inline __attribute__((always_inline)) uint64_t hash_name(const union handler_name *name)
{
	uint64_t hash = 0;

	for (unsigned i = 0; i < HANDLER_NAME_SIZE / 8; i++)
		hash = (hash ^ hash >> 29 ^ name->words[i]) * UINT64_C(0x9e3779b97f4a7c15);
	return hash | 1;
}
