/*
 * The critical path of a task gives each moment of a window to the task that held it up. The task
 * keeps the time in which it ran or was runnable. A sleep that another task ended is replaced by
 * the path of that task over the same time, and so on to any depth.
 *
 *   time     0         10            40           70           80        100
 *   client   runs      sleeps until the server wakes it        runs
 *   server   sleeps    runs          blocked      runs         sleeps
 *   path     client    server        server, on   server       client
 *            running   running       the disk     running      running
 *
 * A task may act through a work item, a softirq or a disk request. It is then followed only until
 * it asked for that. The rest of the sleep goes to the thread that did the work, or stays with the
 * sleeper. Before its fork, a task's path is that of its parent.
 *
 * The walk reads only absences, and cuts the window into steps. One sweep of the timeline then
 * splits the steps in which a task had or wanted a CPU. Both tile the window, so the parts sum to
 * it.
 */
#include <stdlib.h>
#include <string.h>

#include "base/containers/intern.h"
#include "model/facts.h"
#include "store/functions/definitions.h"
#include "store/functions/sweeps/holder_sweep.h"

enum part_state {
	PART_RUNNING,
	PART_INTERRUPTED,
	PART_RUNNABLE,
	PART_ABSENT, /* the row in _absence_facts says how */
	PART_UNKNOWN,
};

/* A row of the result, which docs/queries.md describes. It is a link if `awaited` is set. */
struct path_part {
	int64_t step, depth, route, task, start, end, state, absence;
	int64_t cpu, kind, holder, prio;
	int64_t awaited, next_route;
	int64_t ns, count;
};

/* The fourth argument is one of these. */
enum path_form {
	FORM_PARTS,
	FORM_LINKED,
	FORM_SUMMED,
};

/* A row of _absence_facts, or the time before a fork, which has no id. */
struct time_away {
	int64_t task, start, end, id, state, cpu, syscall;
	int64_t cause_task, acted; /* Until `acted`, the sleeper waits for `cause_task`. */
	int64_t worker;		   /* After that it waits for this task, if there is one. */
	int64_t source, stack, is_woken, is_disk;
};

/* All times away that overlap `from` to `to`, by task and then by time. */
struct away_index {
	int64_t from, to;
	size_t count;
	const struct time_away *items;
	int64_t tasks_read; /* by all calls, for their forks */
};

/* The path of `task` is still to be walked from `now` to `end`. */
struct path_frame {
	int64_t task, now, end, route;
};

/* What a leg does not tell of the step that it is. */
struct leg_step {
	int64_t step, depth, route, absence;
};

struct path_walk {
	struct table_call *call;
	struct away_index *index;
	enum path_form form;
	struct map sums; /* By the hash of its key, this has each row's place plus one. */
	ARRAY(const struct time_away *) sum_sleeps; /* by that place */
	ARRAY(struct path_frame) stack;
	struct map tasks_on_stack;
	struct intern_set routes;
	int64_t step_count;
	ARRAY(struct leg_step) leg_steps;
	leg_list legs; /* The owner of each is its index in `leg_steps`. */
};

/* Frees what the sweep has no use for. None of its parts is summed with a sleep. */
static void forget_sleeps(struct path_walk *walk)
{
	struct away_index *index = walk->index;

	free(walk->stack.items);
	map_free(&walk->tasks_on_stack);
	intern_free(&walk->routes);
	map_free(&walk->sums);
	if (index->from >= 0) {
		buffer_free(&walk->call->kept);
		index->to = index->from;
	}
}

static void walk_free(struct path_walk *walk)
{
	map_free(&walk->sums);
	free(walk->sum_sleeps.items);
	free(walk->leg_steps.items);
	free(walk->legs.items);
}

static int compare_pairs(int64_t a, int64_t b, int64_t a_next, int64_t b_next)
{
	return a != b ? (a > b) - (a < b) : (a_next > b_next) - (a_next < b_next);
}

static int compare_times_away(const void *left, const void *right)
{
	const struct time_away *a = left, *b = right;

	return compare_pairs(a->task, b->task, a->end, b->end);
}

static struct time_away time_away_of(const struct fact_scan *scan, const struct absence_fact *fact)
{
	int64_t end = fact->time + fact->duration;
	bool is_woken = fact->lead != NO_VALUE, is_disk = scan->text.bytes;

	return (struct time_away){
		.task = fact->task,
		.start = fact->time,
		.end = end,
		.id = scan->id,
		.state = fact->state,
		.cpu = fact->cpu,
		.syscall = fact->syscall,
		.cause_task = fact->cause_task,
		.acted = is_woken ? (int64_t)((uint64_t)end - (uint64_t)fact->lead) : NO_VALUE,
		.worker = is_woken && fact->lead && !is_disk ? fact->waker : NO_VALUE,
		.source = fact->source,
		.stack = fact->stack,
		.is_woken = is_woken,
		.is_disk = is_disk,
	};
}

static void fill_index(struct table_call *call, struct away_index *index)
{
	static const char forks_sql[] =
		"SELECT id, -1, fork_ns, NULL, ?2, NULL, NULL, parent, fork_ns, NULL, "
		"NULL, NULL, 1, 0 FROM tasks AS t "
		"WHERE fork_ns > ?1 AND (SELECT tid FROM tasks WHERE id = t.parent) > 0";
	sqlite3_stmt *forks = table_query(call, forks_sql, (int64_t[]){ index->from, ABSENCE_NEW });
	struct fact_scan *scan = table_scan(call, "_absence_facts", index->from, index->to);
	struct absence_fact fact;
	struct time_away row = { 0 };

	call->kept.size = 0;
	while (table_next_fact(call, scan, &fact)) {
		row = time_away_of(scan, &fact);
		buffer_put(&call->kept, &row, sizeof(row));
	}
	while (table_next(call, forks, &row))
		buffer_put(&call->kept, &row, sizeof(row));
	index->items = (const struct time_away *)call->kept.data;
	index->count = call->kept.size / sizeof(row);
	if (index->count)
		qsort(call->kept.data, index->count, sizeof(row), compare_times_away);
}

/*
 * A call reads only its window, which keeps the memory small. Once the calls have together read as
 * much as the whole trace has, the next reads all of that, and keeps it for those that follow.
 */
static struct away_index *index_for(struct table_call *call, int64_t from, int64_t to)
{
	static const char sizes_sql[] = "SELECT coalesce((SELECT max(id) FROM _absence_facts), 0), "
					"coalesce((SELECT max(id) FROM tasks), 0)";
	struct away_index *index = map_get(&call->memo, 0);
	const struct fact_scan *scan = call->scans[FACT_ABSENCE];
	struct {
		int64_t absences, tasks;
	} sizes = { 0 };

	if (index && from >= index->from && to <= index->to)
		return index;
	if (!index)
		map_put(&call->memo, 0, index = arena_alloc(&call->arena, sizeof(*index)));
	table_next(call, table_query(call, sizes_sql, NULL), &sizes);

	bool reads_all = scan && scan->work + index->tasks_read > sizes.absences;

	index->from = reads_all ? -1 : from;
	index->to = reads_all ? INT64_MAX : to;
	index->tasks_read += MIN(sizes.tasks, HIGHEST_ID);
	fill_index(call, index);
	return index;
}

/* Gives the first time away of @task that ends after @time, or NULL. */
static const struct time_away *next_away(const struct away_index *index, int64_t task, int64_t time)
{
	size_t low = 0, high = index->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_pairs(index->items[middle].task, task, index->items[middle].end,
				  time) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < index->count && index->items[low].task == task ? &index->items[low] : NULL;
}

static struct path_frame *top_frame(const struct path_walk *walk)
{
	return &walk->stack.items[walk->stack.count - 1];
}

static void push_frame(struct path_walk *walk, struct path_frame frame)
{
	*array_push(&walk->stack) = frame;
	map_put(&walk->tasks_on_stack, (uint64_t)frame.task, walk);
}

/* Moves the innermost frame on to @end, and gives the step that it takes. @away may be NULL. */
static struct path_part take_step(struct path_walk *walk, const struct time_away *away, int64_t end)
{
	struct path_frame *frame = top_frame(walk);
	const struct path_part step = {
		.step = ++walk->step_count,
		.depth = (int64_t)walk->stack.count - 1,
		.route = frame->route,
		.task = frame->task,
		.start = frame->now,
		.end = MIN(end, frame->end),
		.state = PART_ABSENT,
		.absence = away ? away->id : NO_VALUE,
		.cpu = away ? away->cpu : NO_VALUE,
		.kind = NO_VALUE,
		.holder = NO_VALUE,
		.prio = NO_VALUE,
		.awaited = NO_VALUE,
		.next_route = NO_VALUE,
		.count = 1,
	};

	frame->now = step.end;
	return step;
}

/* Rows that would be told in the same words have the same key. */
struct sum_key {
	int64_t route, next_route, state, cpu, kind, holder, prio;
	struct time_away sleep;
};

/* @sleep may be NULL. */
static struct sum_key key_of(const struct path_part *part, const struct time_away *sleep)
{
	struct sum_key key = { part->route, part->next_route, part->state, part->cpu,
			       part->kind,  part->holder,     part->prio,  { 0 } };

	if (sleep) {
		key.sleep = *sleep;
		key.sleep.start = key.sleep.end = key.sleep.acted = 0;
		/* The walk does not keep a disk's name, so such sleeps stay apart. */
		key.sleep.id = sleep->is_disk ? sleep->id : 0;
	}
	return key;
}

/* A key is larger than its row, so it is made again from the row and not kept. */
static size_t place_of_sum(struct path_walk *walk, const struct path_part *part,
			   const struct time_away *sleep)
{
	const struct path_part *rows = (const struct path_part *)walk->call->rows.data;
	const struct sum_key key = key_of(part, sleep);
	uint64_t hash = hash_bytes((const uint8_t *)&key, sizeof(key));

	for (size_t found; (found = (uintptr_t)map_get(&walk->sums, hash)); hash++) {
		const struct sum_key other =
			key_of(&rows[found - 1], walk->sum_sleeps.items[found - 1]);

		if (!memcmp(&key, &other, sizeof(key)))
			return found - 1;
	}
	*array_push(&walk->sum_sleeps) = sleep;
	map_put(&walk->sums, hash, (void *)(uintptr_t)walk->sum_sleeps.count);
	return walk->sum_sleeps.count - 1;
}

/* Adds @part to the result. A sum has the details of the earliest of its longest parts. */
static void put_part(struct path_walk *walk, struct path_part part, const struct time_away *sleep)
{
	struct buffer *rows = &walk->call->rows;
	size_t count = rows->size / sizeof(part);
	size_t place = walk->form == FORM_SUMMED ? place_of_sum(walk, &part, sleep) : count;

	part.ns = part.end - part.start;
	if (place == count) {
		buffer_put(rows, &part, sizeof(part));
		return;
	}

	struct path_part *sum = (struct path_part *)rows->data + place;
	bool is_longest = compare_pairs(part.ns, sum->end - sum->start, sum->start, part.start) > 0;

	part.ns = sum->ns += part.ns;
	part.count = sum->count += part.count;
	if (is_longest)
		*sum = part;
}

static void add_leg(struct path_walk *walk, struct path_part step, int64_t cpu)
{
	*array_push(&walk->legs) = (struct sweep_leg){ cpu, step.start, step.end, step.task,
						       (int64_t)walk->leg_steps.count };
	*array_push(&walk->leg_steps) =
		(struct leg_step){ step.step, step.depth, step.route, step.absence };
}

/* Sleeps of one kind that lead from one route to the same task share their next route. */
static void follow(struct path_walk *walk, struct path_part link, const struct time_away *away,
		   int64_t task)
{
	const int64_t key[] = { link.route, away->state, away->syscall, task };

	link.awaited = task;
	link.next_route = intern(&walk->routes, key, sizeof(key))->id;
	/* A sleep counts once, although its task may be awaited first as asker and then as worker.
	 */
	link.count = link.start != away->acted || task != away->cause_task;
	if (walk->form != FORM_PARTS)
		put_part(walk, link, away);
	push_frame(walk, (struct path_frame){ task, link.start, link.end, link.next_route });
}

static void walk_sleep(struct path_walk *walk, const struct time_away *away)
{
	/* Whoever asked for the work, the thread that did it was not awaited before that. */
	bool is_before_act = (away->cause_task != NO_VALUE || away->worker != NO_VALUE) &&
			     top_frame(walk)->now < away->acted;
	int64_t awaited = is_before_act ? away->cause_task : away->worker;
	struct path_part step =
		take_step(walk, away, is_before_act ? MIN(away->acted, away->end) : away->end);

	/* A task that is on the stack is asleep itself, so following it would go round in a circle.
	 */
	if (awaited != NO_VALUE && !map_get(&walk->tasks_on_stack, (uint64_t)awaited)) {
		follow(walk, step, away, awaited);
		return;
	}
	if (step.absence == NO_VALUE)
		step.state = PART_UNKNOWN;
	put_part(walk, step, away);
}

static void walk_steps(struct path_walk *walk)
{
	while (walk->stack.count) {
		const struct path_frame *frame = top_frame(walk);
		const struct time_away *away = next_away(walk->index, frame->task, frame->now);

		if (frame->now >= frame->end) {
			map_remove(&walk->tasks_on_stack, (uint64_t)frame->task);
			walk->stack.count--;
		} else if (!away || away->start > frame->now) {
			add_leg(walk, take_step(walk, NULL, away ? away->start : frame->end),
				ANY_CPU);
		} else if (away->state == ABSENCE_RUNNABLE) {
			add_leg(walk, take_step(walk, away, away->end), away->cpu);
		} else {
			walk_sleep(walk, away);
		}
	}
}

static void take_holding(void *context, const struct sweep_leg *leg, const struct holding *held)
{
	struct path_walk *walk = context;
	const struct leg_step *step = &walk->leg_steps.items[leg->owner];
	struct path_part part = {
		.step = step->step,
		.depth = step->depth,
		.route = step->route,
		.task = leg->task,
		.start = held->start,
		.end = held->end,
		.absence = step->absence,
		.cpu = leg->cpu,
		.kind = held->kind,
		.holder = held->kind == HELD_BY_TASK ? held->task : held->source,
		.prio = held->kind == HELD_BY_TASK ? held->prio : NO_VALUE,
		.awaited = NO_VALUE,
		.next_route = NO_VALUE,
		.count = 1,
	};

	if (part.absence != NO_VALUE) {
		part.state = PART_RUNNABLE;
	} else if (held->kind == HELD_BY_UNKNOWN) {
		part.state = PART_UNKNOWN;
	} else if (held->level == LEVEL_TASK) {
		part.state = PART_RUNNING;
		part.kind = HELD_BY_TASK;
		part.holder = part.task;
	} else {
		part.state = PART_INTERRUPTED;
	}
	if (part.absence == NO_VALUE)
		part.cpu = held->cpu;
	put_part(walk, part, NULL);
}

static int compare_parts(const void *left, const void *right)
{
	const struct path_part *a = left, *b = right;

	return compare_pairs(a->step, b->step, a->start, b->start);
}

static void find_path(struct table_call *call, sqlite3_value **arguments)
{
	const struct path_frame whole = { sql_value_integer(arguments[0]),
					  sql_value_integer(arguments[1]),
					  sql_value_integer(arguments[2]), 0 };
	SCOPED(walk_free) struct path_walk walk = { .call = call };

	if (whole.task <= 0 || whole.now < 0 || whole.end <= whole.now)
		return;
	walk.form = arguments[3] ? sqlite3_value_int(arguments[3]) : FORM_PARTS;
	walk.index = index_for(call, whole.now, whole.end);
	push_frame(&walk, whole);
	walk_steps(&walk);
	forget_sleeps(&walk);
	holder_sweep(call, &walk.legs, take_holding, &walk);
	if (call->rows.size)
		qsort(call->rows.data, call->rows.size / sizeof(struct path_part),
		      sizeof(struct path_part), compare_parts);
}

const struct table_function critical_path = {
	.name = "critical_path",
	.columns =
		"(step, depth, route, task, start_ns, end_ns, state, absence, cpu, kind, holder, "
		"prio, awaited, next_route, ns, count, "
		"of_task HIDDEN, from_ns HIDDEN, to_ns HIDDEN, form HIDDEN)",
	.row_size = sizeof(struct path_part),
	.argument_count = 4,
	.optional_count = 1,
	.reads = "SELECT 1 FROM _absence_facts, tasks, " SWEEP_READS,
	.call = find_path,
};
