/*
 * Perfetto works out its CPU tracks and thread states from switches and wakeups. Where the timeline
 * changes its holder with no switch, one is added, so each thread gets exactly the time that it has
 * here. Perfetto has no word for time whose holder is unknown, so a stand-in thread holds that:
 *
 *   timeline   A 100-200, irq in A 200-210, A 210-300, unknown 300-500, B 500-600
 *   switches   to A at 100, to <unknown> at 300, to B at 500, to idle at 600
 */
#include "base/util.h"
#include "convert/pftrace/writers.h"

enum {
	TREE_PROCESS = 1,
	TREE_THREAD = 2,
	PROCESS_PID = 1,
	PROCESS_PARENT = 2,
	PROCESS_NAME = 3,
	THREAD_TID = 1,
	THREAD_NAME = 2,
	THREAD_PID = 3,
};

/* The stand-in for CPU 0. No kernel gives out so high a tid. */
#define FIRST_STAND_IN_TID (INT64_C(1) << 30)
#define USUAL_PRIO 120
#define FLAG_IN_INTERRUPT 8

/* Task states as Linux has recorded them since 4.14. Each letter has the next bit. */
#define STATE_LETTERS "SDTtXZPI"
#define STATE_RUNNABLE 0
#define STATE_SLEEPING 1
#define STATE_PREEMPTED 0x100

static void put_process_tree(struct packets *packets, int64_t time, int64_t tid, int64_t pid,
			     int64_t parent_pid, const char *comm)
{
	struct buffer *out = packet_begin(packets, PACKET_PROCESS_TREE, time);
	size_t entry;

	if (tid == pid) {
		entry = proto_begin(out, TREE_PROCESS);
		proto_integer(out, PROCESS_PID, pid);
		proto_integer(out, PROCESS_PARENT, parent_pid);
		proto_text(out, PROCESS_NAME, comm);
		proto_end(out, entry);
	}
	entry = proto_begin(out, TREE_THREAD);
	proto_integer(out, THREAD_TID, tid);
	proto_text(out, THREAD_NAME, comm);
	proto_integer(out, THREAD_PID, pid);
	proto_end(out, entry);
	packet_end(packets);
}

void pftrace_put_task(struct pftrace *trace, sqlite3_stmt *row)
{
	enum {
		TIME = 1,
		ANY_CPU,
		TID,
		PID,
		PARENT_PID,
		COMM,
		REUSES_TID
	};
	struct packets *packets = &trace->packets;
	int64_t time = sql_integer(row, TIME), cpu = sql_integer(row, ANY_CPU);
	int64_t tid = sql_integer(row, TID), pid = sql_integer(row, PID);

	if (sqlite3_column_int(row, REUSES_TID)) {
		proto_integer(ftrace_begin(packets, FTRACE_PROCESS_FREE, cpu, time - 1, 0), 2, tid);
		ftrace_end(packets);
	}
	if (pid != NO_VALUE) {
		put_process_tree(packets, time, tid, pid, sql_integer(row, PARENT_PID),
				 sql_text(row, COMM));
		return;
	}

	/* Only an event can name a thread and leave its process open. */
	struct buffer *out = ftrace_begin(packets, FTRACE_TASK_RENAME, cpu, time, tid);

	proto_integer(out, 1, tid);
	proto_text(out, 3, sql_text(row, COMM));
	ftrace_end(packets);
}

/*
 * A task that leaves unseen is taken to sleep, because Perfetto ignores the next wakeup of one that
 * it believes to be runnable.
 */
static int64_t state_bits(const char *letters)
{
	if (!letters || !*letters)
		return STATE_SLEEPING;
	if (*letters == 'R')
		return strchr(letters, '+') ? STATE_PREEMPTED : STATE_RUNNABLE;

	/* Older kernels have N beside D for an idle worker, and x for a dead task. */
	int letter = strchr(letters, 'N') ? 'I' : *letters == 'x' ? 'X' : *letters;
	const char *place = strchr(STATE_LETTERS, letter);

	return place ? 1 << (place - STATE_LETTERS) : STATE_SLEEPING;
}

static int64_t known_prio(int64_t prio)
{
	return prio == NO_VALUE ? USUAL_PRIO : prio;
}

/* A row names a task in these four columns, from some first one on. */
enum {
	HOLDER_TASK,
	HOLDER_TID,
	HOLDER_PRIO,
	HOLDER_COMM,
	HOLDER_COLUMNS
};

/* The CPU whose rows are being read. */
struct drawn_cpu {
	struct packets *packets;
	int64_t number;
	int64_t holder; /* a row of `tasks`, or NO_VALUE for the stand-in */
	int64_t until;	/* NO_VALUE before its first row */
};

static void put_switch(struct drawn_cpu *cpu, int64_t time, int64_t state, int64_t tid,
		       int64_t prio, const char *comm)
{
	compact_begin(cpu->packets, SWITCH_TIMES, cpu->number, time);
	compact_put(cpu->packets, SWITCH_STATES, state);
	compact_put(cpu->packets, SWITCH_TIDS, tid);
	compact_put(cpu->packets, SWITCH_PRIOS, known_prio(prio));
	compact_put_name(cpu->packets, SWITCH_NAMES, comm);
}

static void put_switch_to_idle(struct drawn_cpu *cpu, int64_t time, int64_t state)
{
	put_switch(cpu, time, state, 0, USUAL_PRIO, "swapper");
}

/* Gives the CPU to the task in the @row's columns from @first on. The holder leaves in @state. */
static void hand_cpu_to(struct drawn_cpu *cpu, int64_t time, int64_t state, sqlite3_stmt *row,
			int first)
{
	int64_t tid = sql_integer(row, first + HOLDER_TID);

	if (tid < 0)
		put_switch(cpu, time, state, FIRST_STAND_IN_TID + cpu->number, NO_VALUE,
			   "<unknown>");
	else if (tid)
		put_switch(cpu, time, state, tid, sql_integer(row, first + HOLDER_PRIO),
			   sql_text(row, first + HOLDER_COMM) ?: "");
	else
		put_switch_to_idle(cpu, time, state);
	cpu->holder = tid < 0 ? NO_VALUE : sql_integer(row, first + HOLDER_TASK);
}

/* Perfetto gives no length to a stay that no switch ends. */
static void end_last_stay(struct drawn_cpu *cpu)
{
	if (cpu->until != NO_VALUE)
		put_switch_to_idle(cpu, cpu->until, state_bits(NULL));
}

int pftrace_write_holders(struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	enum {
		CPU = 1,
		START,
		END,
		ORDER,
		NEXT,
		PREV = NEXT + HOLDER_COLUMNS,
		STATE = PREV + HOLDER_COLUMNS
	};
	struct drawn_cpu cpu = { &trace->packets, NO_VALUE, NO_VALUE, NO_VALUE };
	int status;

	do {
		int64_t start = sql_integer(rows, START), end = sql_integer(rows, END);
		int present = end == NO_VALUE ? PREV : NEXT;
		bool is_first = sql_integer(rows, CPU) != cpu.number;

		if (is_first) {
			end_last_stay(&cpu);
			cpu.number = sql_integer(rows, CPU);
			/* Perfetto takes from a CPU's first switch only who comes next. */
			put_switch_to_idle(&cpu, start, STATE_RUNNABLE);
		}
		if (is_first || sql_integer(rows, present + HOLDER_TASK) != cpu.holder)
			hand_cpu_to(&cpu, start, state_bits(NULL), rows, present);
		if (end == NO_VALUE)
			hand_cpu_to(&cpu, start, state_bits(sql_text(rows, STATE)), rows, NEXT);
		cpu.until = MAX(start, end);
	} while ((status = pftrace_step(trace, rows, err)) > 0);
	end_last_stay(&cpu);
	return status;
}

/*
 * Only the compact form can say that an interrupt did it, and only on a CPU that has switches. Only
 * a plain event can name the waker, which the compact form takes from those switches.
 */
void pftrace_put_wakeup(struct pftrace *trace, sqlite3_stmt *row)
{
	enum {
		CPU = 1,
		TIME,
		TID,
		PRIO,
		COMM,
		TARGET_CPU,
		IN_INTERRUPT,
		WAKER_TID
	};
	struct packets *packets = &trace->packets;
	int64_t cpu = sql_integer(row, CPU), time = sql_integer(row, TIME);
	int64_t prio = known_prio(sql_integer(row, PRIO));
	const char *comm = sql_text(row, COMM) ?: "";

	if (sqlite3_column_int(row, IN_INTERRUPT)) {
		compact_begin(packets, WAKING_TIMES, cpu, time);
		compact_put(packets, WAKING_TIDS, sql_integer(row, TID));
		compact_put(packets, WAKING_CPUS, sql_integer(row, TARGET_CPU));
		compact_put(packets, WAKING_PRIOS, prio);
		compact_put_name(packets, WAKING_NAMES, comm);
		compact_put(packets, WAKING_FLAGS, FLAG_IN_INTERRUPT);
		return;
	}

	struct buffer *out =
		ftrace_begin(packets, FTRACE_WAKING, cpu, time, sql_integer(row, WAKER_TID));

	proto_text(out, 1, comm);
	proto_integer(out, 2, sql_integer(row, TID));
	proto_integer(out, 3, prio);
	proto_integer(out, 5, sql_integer(row, TARGET_CPU));
	ftrace_end(packets);
}

void pftrace_put_wait_site(struct pftrace *trace, sqlite3_stmt *row)
{
	enum {
		CPU = 1,
		TIME,
		TID,
		SITE,
		WAITS_FOR_IO
	};
	struct packets *packets = &trace->packets;
	int64_t site = ftrace_symbol(packets, sql_text(row, SITE));
	struct buffer *out = ftrace_begin(packets, FTRACE_BLOCKED_REASON, sql_integer(row, CPU),
					  sql_integer(row, TIME), 0);

	proto_integer(out, 1, sql_integer(row, TID));
	proto_integer(out, 2, site);
	proto_integer(out, 3, sql_integer(row, WAITS_FOR_IO));
	ftrace_end(packets);
}
