/*
 * These two functions tell to whom some tasks lost time in which they could have run. Both take a
 * JSON list of rows in `tasks`, and clip to the window.
 *
 * _wait_shares() sums each task's runnable time by who held the CPU. _interruptions() joins the
 * runnable and the interrupted times that touch, and names whoever had most of each.
 *
 *   time            100        200    210        260    270        400
 *   task A          running    irq    runnable, behind  running    sleeping
 *                                     B          irq
 *   shares          B 50, irq 10
 *   interruptions   200-270, due to B, which had 50. The longest clean stretch is 270-400.
 */
#include <stdlib.h>

#include "store/functions/definitions.h"
#include "store/functions/sweeps/choice.h"
#include "store/functions/sweeps/holder_sweep.h"

/* `holder` is the row in tasks if `kind` is HELD_BY_TASK, and else the row in sources, if any. */
struct holder_key {
	int64_t owner, kind, holder;
};

/* A row of _wait_shares(). The parts of one holder that touch count as one. */
struct holder_sum {
	struct holder_key key;
	int64_t count, total, max, max_start;
};

struct holder_tally {
	struct holder_sum sum;
	int64_t latest_start, latest_end;
};

struct tallies {
	struct map by_key; /* the place in `all`, plus one */
	ARRAY(struct holder_tally) all;
};

/* A row of _interruptions(). */
struct interruption {
	int64_t task, start, end, cpu, is_clean, is_cut, kind, holder, holder_ns;
};

/* A piece of an interruption, or a time of unknown state that may hide more of one. */
struct loss {
	int64_t task, start, end, cpu, kind, holder;
};

#define LOST_WAITING (-1)
#define LOST_PERHAPS (-2)

struct finder {
	int64_t from, to, last; /* the window, and the end of the trace */
	ARRAY(struct loss) losses;
	ARRAY(struct interruption) cleans; /* two for each task: its latest, and its longest */
	ARRAY(struct interruption) found;
};

static void tallies_free(struct tallies *tallies)
{
	map_free(&tallies->by_key);
	free(tallies->all.items);
}

static void finder_free(struct finder *finder)
{
	free(finder->losses.items);
	free(finder->cleans.items);
	free(finder->found.items);
}

static int64_t holder_of(const struct holding *part)
{
	return part->kind == HELD_BY_TASK ? part->task : part->source;
}

static void tally_part(void *context, const struct sweep_leg *leg, const struct holding *part)
{
	struct tallies *tallies = context;
	const struct holder_key key = { leg->owner, part->kind, holder_of(part) };
	uint64_t packed =
		(uint64_t)key.owner << 32 ^ (uint64_t)key.holder << 3 ^ (uint64_t)key.kind;
	size_t id = (uintptr_t)map_get(&tallies->by_key, packed);

	if (!id) {
		array_push(&tallies->all)->sum.key = key;
		map_put(&tallies->by_key, packed, (void *)(uintptr_t)(id = tallies->all.count));
	}

	struct holder_tally *tally = &tallies->all.items[id - 1];
	struct holder_sum *sum = &tally->sum;

	if (!sum->count || tally->latest_end != part->start) {
		sum->count++;
		tally->latest_start = part->start;
	}
	tally->latest_end = part->end;
	sum->total = (int64_t)((uint64_t)sum->total + (uint64_t)(part->end - part->start));
	if (part->end - tally->latest_start > sum->max) {
		sum->max = part->end - tally->latest_start;
		sum->max_start = tally->latest_start;
	}
}

static void share_waits(struct table_call *call, sqlite3_value **arguments)
{
	SCOPED(choice_free) struct fact_choice choice = choice_read(call, arguments[0]);
	SCOPED(scoped_free) leg_list legs = { 0 };
	SCOPED(tallies_free) struct tallies tallies = { 0 };
	struct fact_scan *scan = table_scan(call, "_absence_facts", choice.from, choice.to);
	struct absence_fact wait;

	while (table_next_fact(call, scan, &wait))
		if (wait.state == ABSENCE_RUNNABLE && choice_has_task(&choice, wait.task) &&
		    choice_has_cpu(&choice, wait.cpu))
			*array_push(&legs) =
				(struct sweep_leg){ wait.cpu, MAX(wait.time, choice.from),
						    MIN(wait.time + wait.duration, choice.to),
						    wait.task, wait.task };
	holder_sweep(call, &legs, tally_part, &tallies);
	for (size_t i = 0; i < tallies.all.count; i++)
		buffer_put(&call->rows, &tallies.all.items[i].sum, sizeof(struct holder_sum));
}

/* Takes a stretch of a task's own, or the time between two. Those of one task come in order. */
static void take_stretch(void *context, const struct sweep_leg *leg, const struct holding *part)
{
	struct finder *finder = context;
	struct interruption *latest = &finder->cleans.items[2 * leg->owner], *longest = latest + 1;
	int64_t start = MAX(part->start, finder->from), end = MIN(part->end, finder->to);

	if (part->kind == HELD_BY_UNKNOWN)
		return;
	if (part->level > 0) {
		*array_push(&finder->losses) =
			(struct loss){ leg->task, part->start, part->end,
				       part->cpu, part->kind,  part->source };
		return;
	}
	if (!latest->is_clean || latest->end != start)
		*latest = (struct interruption){ leg->task, start,    end,	part->cpu, true,
						 false,	    NO_VALUE, NO_VALUE, NO_VALUE };
	latest->end = end;
	if (latest->end - latest->start > longest->end - longest->start)
		*longest = *latest;
}

/* This looks a nanosecond beyond the window, to tell which interruptions go on there. */
static void find_losses(struct table_call *call, struct finder *finder,
			const struct fact_choice *choice)
{
	SCOPED(scoped_free) leg_list legs = { 0 };
	struct sweep_leg leg = { ANY_CPU, finder->from - 1, finder->to + 1, 0, 0 };
	struct absence_fact away;

	FOR_EACH_ENTRY(task, &choice->tasks) {
		leg.task = (int64_t)task->key;
		*array_push(&legs) = leg;
		leg.owner++;
	}
	array_extend_to(&finder->cleans, 2 * legs.count);
	holder_sweep(call, &legs, take_stretch, finder);

	struct fact_scan *scan = table_scan(call, "_absence_facts", leg.start, leg.end);

	while (table_next_fact(call, scan, &away))
		if ((away.state == ABSENCE_RUNNABLE || away.state > ABSENCE_ASLEEP) &&
		    choice_has_task(choice, away.task))
			*array_push(&finder->losses) =
				(struct loss){ away.task,
					       away.time,
					       away.time + away.duration,
					       away.cpu,
					       away.state == ABSENCE_RUNNABLE ? LOST_WAITING
									      : LOST_PERHAPS,
					       NO_VALUE };
}

static int compare_losses(const void *left, const void *right)
{
	const struct loss *a = left, *b = right;

	if (a->task != b->task)
		return a->task < b->task ? -1 : 1;
	return (a->start > b->start) - (a->start < b->start);
}

static bool touch(const struct loss *earlier, const struct loss *later)
{
	return earlier->task == later->task && earlier->end == later->start;
}

static void name_cause(struct interruption *row, int64_t kind, int64_t holder, int64_t ns)
{
	row->kind = kind;
	row->holder = holder;
	row->holder_ns = ns;
}

/* Joins the losses into interruptions. Those spent waiting become @legs, and the rest @tallies. */
static void join_losses(struct finder *finder, leg_list *legs, struct tallies *tallies)
{
	const struct loss *losses = finder->losses.items;
	struct interruption *open = NULL;

	for (size_t i = 0; i < finder->losses.count; i++) {
		const struct loss *loss = &losses[i];
		bool follows = i && touch(loss - 1, loss);
		bool is_followed = i + 1 < finder->losses.count && touch(loss, loss + 1);
		int64_t start = MAX(loss->start, finder->from), end = MIN(loss->end, finder->to);

		if (loss->kind == LOST_PERHAPS || end <= start) {
			open = NULL;
			continue;
		}
		if (!open || !follows) {
			open = array_push(&finder->found);
			*open = (struct interruption){ loss->task, start,
						       end,	   loss->cpu,
						       false,	   follows || loss->start < start,
						       NO_VALUE,   NO_VALUE,
						       NO_VALUE };
		}
		open->end = end;
		open->is_cut |= loss->kind == LOST_WAITING && end == finder->last;
		open->is_cut |=
			end < loss->end ||
			(is_followed && (loss[1].kind == LOST_PERHAPS || end == finder->to));

		const struct sweep_leg leg = { loss->cpu, start, end, loss->task,
					       (int64_t)finder->found.count - 1 };

		if (!tallies)
			continue;
		if (loss->kind == LOST_WAITING)
			*array_push(legs) = leg;
		else if (!follows && !is_followed) /* Most are one interrupt, and need no tally. */
			name_cause(open, loss->kind, loss->holder, end - start);
		else
			tally_part(tallies, &leg,
				   &(struct holding){ start, end, loss->kind,
						      .source = loss->holder });
	}
}

/* Of equal shares, the one with the earliest longest part wins. */
static void name_causes(struct finder *finder, const struct tallies *tallies)
{
	SCOPED(scoped_free) int64_t *starts = allocate(finder->found.count, sizeof(*starts));

	for (size_t i = 0; i < tallies->all.count; i++) {
		const struct holder_sum *sum = &tallies->all.items[i].sum;
		struct interruption *row = &finder->found.items[sum->key.owner];

		if (sum->total < row->holder_ns ||
		    (sum->total == row->holder_ns && sum->max_start > starts[sum->key.owner]))
			continue;
		name_cause(row, sum->key.kind, sum->key.holder, sum->total);
		starts[sum->key.owner] = sum->max_start;
	}
}

static void find_interruptions(struct table_call *call, sqlite3_value **arguments)
{
	SCOPED(choice_free) struct fact_choice choice = choice_read(call, arguments[0]);
	SCOPED(finder_free) struct finder finder = { .from = choice.from, .to = choice.to };
	SCOPED(tallies_free) struct tallies tallies = { 0 };
	SCOPED(scoped_free) leg_list legs = { 0 };

	table_next(call, table_query(call, "SELECT " SQL_META("last_ns"), NULL), &finder.last);
	find_losses(call, &finder, &choice);
	if (finder.losses.count)
		qsort(finder.losses.items, finder.losses.count, sizeof(struct loss),
		      compare_losses);
	join_losses(&finder, &legs, sqlite3_value_int(arguments[1]) ? &tallies : NULL);
	holder_sweep(call, &legs, tally_part, &tallies);
	name_causes(&finder, &tallies);
	for (size_t i = 1; i < finder.cleans.count; i += 2)
		if (finder.cleans.items[i].is_clean)
			*array_push(&finder.found) = finder.cleans.items[i];
	buffer_put(&call->rows, finder.found.items,
		   finder.found.count * sizeof(struct interruption));
}

const struct table_function wait_shares = {
	.name = "_wait_shares",
	.columns = "(task, kind, holder, count, total_ns, max_ns, max_start_ns, tasks HIDDEN)",
	.row_size = sizeof(struct holder_sum),
	.argument_count = 1,
	.reads = "SELECT 1 FROM _absence_facts, " SWEEP_READS,
	.call = share_waits,
};

const struct table_function interruptions = {
	.name = "_interruptions",
	.columns = "(task, start_ns, end_ns, cpu, is_clean, is_cut, kind, holder, holder_ns, "
		   "tasks HIDDEN, with_causes HIDDEN)",
	.row_size = sizeof(struct interruption),
	.argument_count = 2,
	.reads = "SELECT 1 FROM _absence_facts, " SWEEP_READS,
	.call = find_interruptions,
};
