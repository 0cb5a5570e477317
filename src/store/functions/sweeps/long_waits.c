/*
 * _long_waits(least_ns) gives one row for each wait of that length or more, clipped to the window,
 * with its time summed by the sort of holder. A wait is a runnable absence, or with `is_timer` the
 * time from an hrtimer's expiry until it woke the task. A timer that was set for the past is late
 * only from when its task went to sleep.
 *
 *   CPU 0   A 100-130, irq 130-140, B 140-150, A 150-190, idle 190-200
 *   wait    100-200
 *   row     tasks 80, of which the hog A has 70; interrupts 10, all of that irq; idle 10
 *
 * Where too many waits overlap to be told apart, all of that time counts as the tasks'. Throttled
 * time is in no sum.
 */
#include <stdlib.h>

#include "store/functions/definitions.h"
#include "store/functions/sweeps/choice.h"
#include "store/functions/sweeps/holder_sweep.h"

/* All that one sort of holder had, and the holder that had most of it. */
struct holder_group {
	int64_t ns, top, top_ns, top_prio;
};

/* A row of the result. */
struct long_wait {
	int64_t task, cpu, start, end, is_timer;
	struct holder_group tasks, interrupts;
	int64_t idle_ns, unknown_ns;
};

struct holder_time {
	int64_t ns, prio; /* the most urgent that it had */
};

/* A wait keeps its holders only until the sweep has accounted for all of it. */
struct wait_holders {
	int64_t left_ns;
	struct map holders; /* by source, or by task negated */
};

struct wait_sums {
	struct long_wait *rows;
	struct wait_holders *open;
	int64_t idle; /* the idle task's row in sources */
};

static void add_holder(struct holder_group *group, struct map *holders, int64_t key, int64_t ns,
		       int64_t prio)
{
	struct holder_time *held = map_get(holders, (uint64_t)key);

	if (!held)
		map_put(holders, (uint64_t)key, held = allocate(1, sizeof(*held)));
	held->prio = held->ns && held->prio != NO_VALUE ? MIN(held->prio, prio) : prio;
	held->ns += ns;
	group->ns += ns;
	if (held->ns > group->top_ns)
		*group = (struct holder_group){ group->ns, llabs(key), held->ns, held->prio };
}

static void close_wait(struct wait_holders *open)
{
	FOR_EACH_ENTRY(entry, &open->holders)
		free(entry->value);
	map_free(&open->holders);
	*open = (struct wait_holders){ 0 };
}

static void add_part(void *context, const struct sweep_leg *leg, const struct holding *part)
{
	const struct wait_sums *sums = context;
	struct long_wait *row = &sums->rows[leg->owner];
	struct wait_holders *open = &sums->open[leg->owner];
	bool is_held = part->kind == HELD_BY_TASK || part->kind == HELD_BY_SOURCE;
	int64_t ns = part->end - part->start;

	if (is_held && part->level > 0 && part->source > 0)
		add_holder(&row->interrupts, &open->holders, part->source, ns, NO_VALUE);
	else if (is_held && part->source == sums->idle)
		row->idle_ns += ns;
	else if (is_held && part->task > 0)
		add_holder(&row->tasks, &open->holders, -part->task, ns, part->prio);
	else if (part->kind == HELD_BY_CROWD)
		row->tasks.ns += ns;
	else if (part->kind == HELD_BY_UNKNOWN)
		row->unknown_ns += ns;
	open->left_ns -= ns;
	if (open->left_ns <= 0)
		close_wait(open);
}

static void add_wait(struct table_call *call, const struct fact_choice *choice, int64_t least,
		     struct long_wait row)
{
	row.start = MAX(row.start, choice->from);
	row.end = MIN(row.end, choice->to);
	row.tasks = row.interrupts = (struct holder_group){ 0, NO_VALUE, 0, NO_VALUE };
	if (row.end > row.start && row.end - row.start >= least && choice_has_cpu(choice, row.cpu))
		buffer_put(&call->rows, &row, sizeof(row));
}

static void find_waits(struct table_call *call, int64_t least)
{
	static const char timers_sql[] =
		"WITH late AS MATERIALIZED (SELECT task, waker_cpu, time_ns AS end_ns, "
		"time_ns - timer_lead_ns AS due_ns FROM wait_facts WHERE timer_lead_ns >= ?1), "
		"slept AS MATERIALIZED (SELECT task, time_ns, time_ns + duration_ns AS end_ns "
		"FROM _absence_facts WHERE state IN (1, 2) "
		"AND end_ns IN (SELECT end_ns FROM late)) "
		"SELECT task, waker_cpu, max(due_ns, coalesce(time_ns, due_ns)), end_ns, 1 "
		"FROM late LEFT JOIN slept USING (task, end_ns)";
	SCOPED(choice_free) struct fact_choice choice = choice_read(call, NULL);
	struct fact_scan *scan = table_scan(call, "_absence_facts", choice.from, choice.to);
	struct absence_fact wait;
	struct long_wait row = { 0 };

	while (table_next_fact(call, scan, &wait))
		if (wait.state == ABSENCE_RUNNABLE && wait.duration >= least)
			add_wait(call, &choice, least,
				 (struct long_wait){ .task = wait.task,
						     .cpu = wait.cpu,
						     .start = wait.time,
						     .end = wait.time + wait.duration });

	sqlite3_stmt *timers = table_query(call, timers_sql, &least);

	while (table_next(call, timers, &row))
		add_wait(call, &choice, least, row);
}

static void sum_waits(struct table_call *call, sqlite3_value **arguments)
{
	SCOPED(scoped_free) leg_list legs = { 0 };
	struct wait_sums sums = { .idle = NO_VALUE };

	table_next(call, table_query(call, IDLE_SOURCE_SQL, NULL), &sums.idle);
	find_waits(call, MAX(sql_value_integer(arguments[0]), 1));

	size_t count = call->rows.size / sizeof(*sums.rows);

	sums.rows = (struct long_wait *)call->rows.data;
	sums.open = allocate(count, sizeof(*sums.open));
	for (size_t i = 0; i < count; i++) {
		const struct long_wait *row = &sums.rows[i];

		*array_push(&legs) =
			(struct sweep_leg){ row->cpu, row->start, row->end,
					    row->is_timer ? NO_VALUE : row->task, (int64_t)i };
		sums.open[i].left_ns = row->end - row->start;
	}
	holder_sweep(call, &legs, add_part, &sums);
	free(sums.open);
}

const struct table_function long_waits = {
	.name = "_long_waits",
	.columns = "(task, cpu, start_ns, end_ns, is_timer, tasks_ns, hog, hog_ns, hog_prio, "
		   "interrupts_ns, handler, handler_ns, handler_prio, idle_ns, unknown_ns, "
		   "least_ns HIDDEN)",
	.row_size = sizeof(struct long_wait),
	.argument_count = 1,
	.reads = "SELECT 1 FROM _absence_facts, wait_facts, " SWEEP_READS,
	.call = sum_waits,
};
