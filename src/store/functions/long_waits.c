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
#include "store/functions/holder_sweep.h"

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

static void find_waits(struct table_call *call, int64_t least, leg_list *legs)
{
	static const char sql[] =
		"WITH late AS MATERIALIZED (SELECT task, waker_cpu, time_ns AS end_ns, "
		"time_ns - timer_lead_ns AS due_ns FROM wait_facts WHERE timer_lead_ns >= ?1), "
		"slept AS MATERIALIZED (SELECT task, time_ns, time_ns + duration_ns AS end_ns "
		"FROM _absence_facts WHERE state IN (1, 2) AND end_ns IN (SELECT end_ns FROM "
		"late)) "
		"SELECT task, cpu, max(start_ns, from_ns), min(end_ns, to_ns), is_timer "
		"FROM selection, (SELECT task, cpu, time_ns AS start_ns, "
		"time_ns + duration_ns AS end_ns, 0 AS is_timer "
		"FROM _absence_facts WHERE duration_ns >= ?1 AND state = 0 UNION ALL "
		"SELECT task, waker_cpu, max(due_ns, coalesce(time_ns, due_ns)), end_ns, 1 "
		"FROM late LEFT JOIN slept USING (task, end_ns)) "
		"WHERE min(end_ns, to_ns) - max(start_ns, from_ns, 0) >= ?1 "
		"AND (all_cpus OR cpu IN selected_cpus)";
	const struct holder_group nobody = { 0, NO_VALUE, 0, NO_VALUE };
	sqlite3_stmt *query = table_query(call, sql, &least);
	struct long_wait row = { .tasks = nobody, .interrupts = nobody };

	while (table_next(call, query, &row)) {
		const struct sweep_leg leg = { row.cpu, row.start, row.end,
					       row.is_timer ? NO_VALUE : row.task,
					       (int64_t)legs->count };

		if (row.start < 0)
			continue;
		*array_push(legs) = leg;
		buffer_put(&call->rows, &row, sizeof(row));
	}
}

static void sum_waits(struct table_call *call, sqlite3_value **arguments)
{
	static const char idle_sql[] = "SELECT id FROM sources WHERE class = 'idle'";
	SCOPED(scoped_free) leg_list legs = { 0 };
	struct wait_sums sums = { .idle = NO_VALUE };

	table_next(call, table_query(call, idle_sql, NULL), &sums.idle);
	find_waits(call, MAX(sql_value_integer(arguments[0]), 1), &legs);
	sums.rows = (struct long_wait *)call->rows.data;
	sums.open = allocate(legs.count, sizeof(*sums.open));
	for (size_t i = 0; i < legs.count; i++)
		sums.open[i].left_ns = legs.items[i].end - legs.items[i].start;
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
