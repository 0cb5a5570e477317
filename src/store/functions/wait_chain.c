/*
 * A chain leads from a wait back to its first cause. Each link is a task's wait or a run.
 *
 *   A wait leads to the run that woke the task.
 *   A run leads to the run that raised it, or, if nothing raises such work, to the run around it.
 *   What a task did itself ends the chain. An irq's thread is the exception, since it acts for its
 *   irq: the thread's latest wakeup comes next, and the run that woke it comes last.
 *
 *   time    100      102           105      110         120          130          150
 *   event   irq in   raise NET_RX  irq out  NET_RX in   wake reader  NET_RX out   switch to reader
 *
 * Here the reader's wait has depth 0. The run of NET_RX, which was under way at 120, has depth 1.
 * The irq, which was under way at 102, has depth 2, and nothing is around it.
 */
#include "store/functions/definitions.h"

#define DEEPEST 8

/* A row of the result. One of `wait` and `run` is set. */
struct link {
	int64_t depth, wait, run, source;
	int64_t repeats;  /* 1 if the chain has had a run of that source, and so ends */
	int64_t left_cpu; /* A preempted task was taken off this CPU. */
};

/* One of the two is set, or neither at the end of the chain. */
struct cause {
	int64_t wait, run;
};

#define RUNS_UNDER_WAY /* ?1 is a moment, ?2 a task, and ?4 the least id. */                       \
	"SELECT f.id FROM _loaded_blocks AS b CROSS JOIN run_facts AS f "                          \
	"ON f.id BETWEEN max(b.first_id, ?4) AND b.last_id "                                       \
	"WHERE b.totals = 'run_totals' AND ?1 BETWEEN b.first_ns AND b.last_ns "                   \
	"AND +f.task = ?2 AND ?1 BETWEEN f.time_ns AND f.time_ns + f.duration_ns "
#define END_FROM(                                                                                  \
	facts) /* It gives the first whole fact whose id is from ?1 to ?2, and its end. */         \
	"SELECT id, time_ns + duration_ns FROM " facts " WHERE id BETWEEN ?1 AND ?2 "              \
	"AND duration_ns NOT NULL LIMIT 1"
#define UNBROKEN_SINCE /* No events are missing between the fact f and the moment ?1. */           \
	"NOT EXISTS (SELECT 1 FROM gaps WHERE cause NOT IN ('throttled', 'offline') "              \
	"AND end_ns > f.time_ns AND start_ns < ?1)"

/* Gives the only column of the first row of @sql, or NO_VALUE. */
static int64_t find(struct table_call *call, const char *sql, const int64_t *parameters)
{
	int64_t value;

	return table_next(call, table_query(call, sql, parameters), &value) ? value : NO_VALUE;
}

/* Facts are in the order of their ends. This finds by halving where the ends pass @time. */
static int64_t first_ending_after(struct table_call *call, const char *end_from, int64_t time)
{
	int64_t low = 1, high = HIGHEST_ID;
	struct {
		int64_t id, end;
	} fact = { 0 };

	while (low < high) {
		int64_t middle = low + (high - low) / 2;

		if (table_next(call, table_query(call, end_from, (int64_t[]){ middle, high - 1 }),
			       &fact) &&
		    fact.end <= time)
			low = fact.id + 1;
		else
			high = middle;
	}
	return low;
}

static int64_t first_run_after(struct table_call *call, int64_t time)
{
	return first_ending_after(call, END_FROM("run_facts"), time);
}

/* @sql starts with RUNS_UNDER_WAY, and @other is its ?3. The first match is the innermost run. */
static int64_t find_run(struct table_call *call, const char *sql, int64_t time, int64_t task,
			int64_t other)
{
	if (time < 0)
		return NO_VALUE;
	return find(call, sql, (int64_t[]){ time, task, other, first_run_after(call, time - 1) });
}

static int64_t run_of_source(struct table_call *call, int64_t time, int64_t task, int64_t source)
{
	return find_run(call, RUNS_UNDER_WAY "AND +f.source = ?3", time, task, source);
}

static int64_t run_other_than(struct table_call *call, int64_t time, int64_t task, int64_t run)
{
	return find_run(call, RUNS_UNDER_WAY "AND f.id <> ?3", time, task, run);
}

/* A run at another level was merely interrupted, and an NMI or a work item is part of no run. */
static int64_t run_around(struct table_call *call, int64_t time, int64_t task, int64_t run)
{
	return find_run(call,
			RUNS_UNDER_WAY
			"AND +f.id > ?3 AND +f.level = ("
			"SELECT level FROM run_facts AS r JOIN sources AS s ON s.id = source "
			"WHERE r.id = ?3 AND class NOT IN ('nmi', 'workqueue'))",
			time, task, run);
}

/* The kernel wakes an irq's thread just after the handler has returned. */
static int64_t irq_just_ended(struct table_call *call, int64_t time, int64_t cpu, int64_t source)
{
	if (find(call, "SELECT class = 'irq' FROM sources WHERE id = ?1", &source) != 1)
		return NO_VALUE;
	return find(
		call,
		"SELECT id FROM (SELECT * FROM run_facts WHERE id < ?4 "
		"AND +cpu = ?2 AND +source = ?3 AND time_ns <= ?1 ORDER BY id DESC LIMIT 1) AS f "
		"WHERE duration_ns NOT NULL AND " UNBROKEN_SINCE,
		(int64_t[]){ time, cpu, source, first_run_after(call, time) });
}

/* Gives the wait that followed the latest wakeup of @task, if that is an irq's thread. */
static int64_t irq_thread_wakeup(struct table_call *call, int64_t time, int64_t task)
{
	if (find(call, "SELECT comm GLOB 'irq/*' FROM tasks WHERE id = ?1", &task) != 1)
		return NO_VALUE;
	return find(
		call,
		"SELECT id FROM (SELECT * FROM wait_facts WHERE id < ?3 "
		"AND +task = ?2 AND NOT preempted AND time_ns + duration_ns <= ?1 "
		"ORDER BY id DESC LIMIT 1) AS f WHERE " UNBROKEN_SINCE,
		(int64_t[]){ time, task, first_ending_after(call, END_FROM("wait_facts"), time) });
}

/* A stretch may be written late, though not one that a switch ends. So that is sought backwards. */
static int64_t cpu_left(struct table_call *call, int64_t time, int64_t task)
{
	return find(call,
		    "SELECT cpu FROM timeline_facts WHERE id < ?3 AND id >= (SELECT min(first_id) "
		    "FROM _loaded_blocks WHERE totals = 'timeline_totals' AND last_ns >= ?1) "
		    "AND +task = ?2 AND time_ns + duration_ns = ?1 ORDER BY id DESC",
		    (int64_t[]){ time, task,
				 first_ending_after(call, END_FROM("timeline_facts"), time) });
}

/* Completes @link, which is a wait, and gives what led to it. */
static struct cause follow_wait(struct table_call *call, struct link *link)
{
	static const char sql[] =
		"SELECT time_ns, task, preempted, waker_source, waker_task, waker_cpu "
		"FROM wait_facts WHERE id = ?1";
	struct cause cause = { NO_VALUE, NO_VALUE };
	struct {
		int64_t time, task, preempted, waker_source, waker_task, waker_cpu;
	} wait = { 0 };

	if (!table_next(call, table_query(call, sql, &link->wait), &wait))
		return cause;
	if (wait.preempted)
		link->left_cpu = cpu_left(call, wait.time, wait.task);
	if (wait.waker_source == NO_VALUE) {
		cause.wait = irq_thread_wakeup(call, wait.time, wait.waker_task);
		return cause;
	}
	cause.run = run_of_source(call, wait.time, wait.waker_task, wait.waker_source);
	if (cause.run == NO_VALUE)
		cause.run = irq_just_ended(call, wait.time, wait.waker_cpu, wait.waker_source);
	return cause;
}

/* Completes @link, which is a run, and gives what led to it. */
static struct cause follow_run(struct table_call *call, struct link *link)
{
	static const char sql[] = "SELECT time_ns, task, source, raiser, time_ns - delay_ns "
				  "FROM run_facts WHERE id = ?1";
	struct cause cause = { NO_VALUE, NO_VALUE };
	struct {
		int64_t time, task, source, raiser, raise_time;
	} run = { 0 };

	if (!table_next(call, table_query(call, sql, &link->run), &run))
		return cause;
	link->source = run.source;
	if (run.raiser == NO_VALUE) {
		cause.run = run_around(call, run.time, run.task, link->run);
		return cause;
	}
	cause.run = run_other_than(call, run.raise_time, run.raiser, link->run);
	if (cause.run == NO_VALUE)
		cause.wait = irq_thread_wakeup(call, run.raise_time, run.raiser);
	return cause;
}

static bool has_source(const struct table_call *call, const struct link *link)
{
	const struct link *later = (const struct link *)call->rows.data;

	for (size_t i = 0; i < call->rows.size / sizeof(*later); i++)
		if (later[i].source == link->source)
			return true;
	return false;
}

static void walk(struct table_call *call, sqlite3_value **arguments)
{
	struct cause next = { sql_value_integer(arguments[0]), sql_value_integer(arguments[1]) };
	int64_t deepest = DEEPEST;

	for (int64_t depth = 0; depth <= deepest; depth++) {
		struct link link = { depth, next.wait, next.run, NO_VALUE, false, NO_VALUE };

		if (link.wait == NO_VALUE && link.run == NO_VALUE)
			break;
		next = link.wait != NO_VALUE ? follow_wait(call, &link) : follow_run(call, &link);
		link.repeats = link.run != NO_VALUE && has_source(call, &link);
		buffer_put(&call->rows, &link, sizeof(link));
		if (link.repeats)
			break;
		/* After the wakeup of an irq's thread, only the run that woke it may follow. */
		if (link.wait != NO_VALUE && depth > 0) {
			next.wait = NO_VALUE;
			deepest = depth + 1;
		}
	}
}

const struct table_function wait_chain = {
	.name = "wait_chain",
	.columns = "(depth, wait, run, source, repeats, left_cpu, of_wait HIDDEN, of_run HIDDEN)",
	.row_size = sizeof(struct link),
	.argument_count = 2,
	.reads = "SELECT 1 FROM _loaded_blocks, run_facts, timeline_facts, wait_facts, sources",
	.call = walk,
};
