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
#include <string.h>

#include "base/files/sorted_runs.h"
#include "store/functions/definitions.h"
#include "store/functions/sweeps/choice.h"
#include "store/functions/sweeps/holder_sweep.h"

/* `holder` is the row in tasks if `kind` is HELD_BY_TASK, and else the row in sources, if any. */
struct holder_key {
	int64_t owner, kind, holder;
};

/* A row of _wait_shares(). The parts of one holder that touch count as one. A key may recur. */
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

#define ROWS_AT_A_TIME 1024
#define WAITS_AT_A_TIME 65536
#define MOST_KEPT_TALLIES 65536

/* The waits are shared out for one span of time after another, which bounds the memory. */
struct sharer {
	struct fact_choice choice; /* `from` moves on. */
	struct tallies tallies;
};

struct numbered_interruption {
	int64_t number;
	struct interruption row;
};

/* Every interrupt is a loss, so neither the losses nor the rows are all kept in memory. */
struct finder {
	struct table_call *call;
	int64_t from, to, last;		   /* the window, and the end of the trace */
	struct sorted_runs losses;	   /* by task, and then by time */
	ARRAY(struct interruption) cleans; /* two for each task: its latest, and its longest */
	struct sorted_runs found;	   /* by number */
	struct tallies tallies;		   /* An owner is the number of an interruption. */
	size_t tallies_used;
	struct error error;
};

static void tallies_free(struct tallies *tallies)
{
	map_free(&tallies->by_key);
	free(tallies->all.items);
}

static void finder_free(void *any_finder)
{
	struct finder *finder = any_finder;

	sorted_runs_free(&finder->losses);
	sorted_runs_free(&finder->found);
	tallies_free(&finder->tallies);
	free(finder->cleans.items);
	free(finder);
}

/* @status is that of a call with the finder's error. A failure ends the statement. */
static bool has_result(struct finder *finder, int status)
{
	if (status < 0)
		table_call_fail(finder->call, SQLITE_ERROR, finder->error.message);
	return status > 0;
}

static void keep(struct finder *finder, struct sorted_runs *runs, const void *record)
{
	if (finder->call->status == SQLITE_OK)
		has_result(finder, sorted_runs_add(runs, record, &finder->error));
}

static bool read_back(struct finder *finder, struct sorted_runs *runs, void *record)
{
	const int64_t *next;

	if (finder->call->status != SQLITE_OK ||
	    !has_result(finder, sorted_runs_next(runs, &next, &finder->error)))
		return false;
	memcpy(record, next, runs->width * sizeof(*next));
	return true;
}

static int64_t holder_of(const struct holding *part)
{
	return part->kind == HELD_BY_TASK ? part->task : part->source;
}

static inline struct holder_tally *find_tally(struct tallies *tallies, struct holder_key key)
{
	uint64_t packed =
		(uint64_t)key.owner << 32 ^ (uint64_t)key.holder << 3 ^ (uint64_t)key.kind;
	size_t id = (uintptr_t)map_get(&tallies->by_key, packed);

	if (!id) {
		array_push(&tallies->all)->sum.key = key;
		map_put(&tallies->by_key, packed, (void *)(uintptr_t)(id = tallies->all.count));
	}
	return &tallies->all.items[id - 1];
}

static void tally_part(void *context, const struct sweep_leg *leg, const struct holding *part)
{
	struct holder_tally *tally =
		find_tally(context, (struct holder_key){ leg->owner, part->kind, holder_of(part) });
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

static void sharer_free(void *any_sharer)
{
	struct sharer *sharer = any_sharer;

	choice_free(&sharer->choice);
	tallies_free(&sharer->tallies);
	free(sharer);
}

/* Tallies the time until the next WAITS_AT_A_TIME waits have all ended. */
static void share_span(struct table_call *call, struct sharer *sharer)
{
	struct fact_choice *choice = &sharer->choice;
	struct fact_scan *scan = table_scan(call, "_absence_facts", choice->from, choice->to);
	SCOPED(scoped_free) leg_list legs = { 0 };
	int64_t to = choice->to, latest_end = choice->from + 1;
	struct absence_fact wait;

	while (table_next_fact(call, scan, &wait)) {
		if (wait.state != ABSENCE_RUNNABLE || !choice_has_task(choice, wait.task) ||
		    !choice_has_cpu(choice, wait.cpu))
			continue;

		int64_t end = MIN(wait.time + wait.duration, to);

		*array_push(&legs) = (struct sweep_leg){ wait.cpu, MAX(wait.time, choice->from),
							 end, wait.task, wait.task };
		latest_end = MAX(latest_end, end);
		if (legs.count == WAITS_AT_A_TIME)
			scan->to = to = MIN(to, latest_end);
	}
	holder_sweep(call, &legs, tally_part, &sharer->tallies);
	choice->from = to;
}

/* Makes rows of the tallies, but keeps those whose latest part may go on after @now. */
static void give_tallies(struct table_call *call, struct tallies *tallies, int64_t now)
{
	struct tallies kept = { 0 };

	for (size_t i = 0; i < tallies->all.count; i++) {
		const struct holder_tally *tally = &tallies->all.items[i];

		if (tally->latest_end == now)
			*find_tally(&kept, tally->sum.key) = *tally;
		else
			buffer_put(&call->rows, &tally->sum, sizeof(tally->sum));
	}
	tallies_free(tallies);
	*tallies = kept;
}

static void give_shares(struct table_call *call)
{
	struct sharer *sharer = call->unfinished;

	while (sharer->choice.from < sharer->choice.to && call->status == SQLITE_OK) {
		if (sharer->tallies.all.count > MOST_KEPT_TALLIES)
			give_tallies(call, &sharer->tallies, sharer->choice.from);
		if (call->rows.size)
			return;
		share_span(call, sharer);
	}
	give_tallies(call, &sharer->tallies, NO_VALUE);
	sharer_free(sharer);
	call->unfinished = NULL;
}

static void share_waits(struct table_call *call, sqlite3_value **arguments)
{
	struct sharer *sharer = call->unfinished = allocate(1, sizeof(*sharer));

	sharer->choice = choice_read(call, arguments[0]);
	give_shares(call);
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
		keep(finder, &finder->losses,
		     &(struct loss){ leg->task, part->start, part->end, part->cpu, part->kind,
				     part->source });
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

	FOR_EACH_ENTRY(word, &choice->tasks) {
		for (uint64_t bit = 0; bit < TASKS_PER_WORD; bit++) {
			leg.task = (int64_t)(word->key * TASKS_PER_WORD + bit);
			leg.owner = (int64_t)legs.count;
			if (choice_has_task(choice, leg.task))
				*array_push(&legs) = leg;
		}
	}
	array_extend_to(&finder->cleans, 2 * legs.count);
	holder_sweep(call, &legs, take_stretch, finder);

	struct fact_scan *scan = table_scan(call, "_absence_facts", leg.start, leg.end);

	while (table_next_fact(call, scan, &away))
		if ((away.state == ABSENCE_RUNNABLE || away.state > ABSENCE_ASLEEP) &&
		    choice_has_task(choice, away.task))
			keep(finder, &finder->losses,
			     &(struct loss){
				     away.task, away.time, away.time + away.duration, away.cpu,
				     away.state == ABSENCE_RUNNABLE ? LOST_WAITING : LOST_PERHAPS,
				     NO_VALUE });
	has_result(finder, sorted_runs_finish(&finder->losses, &finder->error));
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

/* A loss that is spent waiting joins @legs. The holder of any other is known already. */
static void note_holder(struct finder *finder, const struct loss *loss, int64_t start,
			struct numbered_interruption *open, bool is_alone, leg_list *legs)
{
	const struct sweep_leg leg = { loss->cpu, start, open->row.end, loss->task, open->number };

	if (loss->kind == LOST_WAITING)
		*array_push(legs) = leg;
	else if (is_alone) /* Most are one interrupt, and need no tally. */
		name_cause(&open->row, loss->kind, loss->holder, leg.end - start);
	else
		tally_part(&finder->tallies, &leg,
			   &(struct holding){ start, leg.end, loss->kind, .source = loss->holder });
}

/* Joins the losses into interruptions. @legs is NULL if their causes are not wanted. */
static void join_losses(struct finder *finder, leg_list *legs)
{
	struct numbered_interruption open = { 0 };
	struct interruption *row = &open.row;
	struct loss next = { 0 };
	bool has_next = read_back(finder, &finder->losses, &next);
	bool is_open = false, is_followed = false;

	while (has_next) {
		const struct loss loss = next;
		int64_t start = MAX(loss.start, finder->from), end = MIN(loss.end, finder->to);
		bool follows = is_followed, counts = loss.kind != LOST_PERHAPS && end > start;

		has_next = read_back(finder, &finder->losses, &next);
		is_followed = has_next && touch(&loss, &next);
		if (is_open && !(counts && follows))
			keep(finder, &finder->found, &open);
		if (counts && !(is_open && follows)) {
			open.number++;
			*row = (struct interruption){ loss.task, start,
						      end,	 loss.cpu,
						      false,	 follows || loss.start < start,
						      NO_VALUE,	 NO_VALUE,
						      NO_VALUE };
		}
		is_open = counts;
		if (!counts)
			continue;
		row->end = end;
		row->is_cut |= loss.kind == LOST_WAITING && end == finder->last;
		row->is_cut |= end < loss.end ||
			       (is_followed && (next.kind == LOST_PERHAPS || end == finder->to));
		if (legs)
			note_holder(finder, &loss, start, &open, !follows && !is_followed, legs);
	}
	if (is_open)
		keep(finder, &finder->found, &open);
	sorted_runs_free(&finder->losses);
	has_result(finder, sorted_runs_finish(&finder->found, &finder->error));
}

/* An owner's largest share comes first. Of equal ones, it is that with the earliest longest part.
 */
static int compare_tallies(const void *left, const void *right)
{
	const struct holder_sum *a = left, *b = right;

	return compare_records((int64_t[]){ a->key.owner, ~a->total, a->max_start },
			       (int64_t[]){ b->key.owner, ~b->total, b->max_start }, 3);
}

static void give_interruption(struct finder *finder, struct numbered_interruption *found)
{
	for (; finder->tallies_used < finder->tallies.all.count; finder->tallies_used++) {
		const struct holder_sum *sum = &finder->tallies.all.items[finder->tallies_used].sum;

		if (sum->key.owner > found->number)
			break;
		if (sum->total > found->row.holder_ns)
			name_cause(&found->row, sum->key.kind, sum->key.holder, sum->total);
	}
	buffer_put(&finder->call->rows, &found->row, sizeof(found->row));
}

static void give_interruptions(struct table_call *call)
{
	struct finder *finder = call->unfinished;
	struct numbered_interruption found;

	for (size_t count = 1; read_back(finder, &finder->found, &found); count++) {
		give_interruption(finder, &found);
		if (count == ROWS_AT_A_TIME)
			return;
	}
	for (size_t i = 1; i < finder->cleans.count; i += 2)
		if (finder->cleans.items[i].is_clean)
			buffer_put(&call->rows, &finder->cleans.items[i],
				   sizeof(struct interruption));
	finder_free(finder);
	call->unfinished = NULL;
}

static void find_interruptions(struct table_call *call, sqlite3_value **arguments)
{
	SCOPED(choice_free) struct fact_choice choice = choice_read(call, arguments[0]);
	SCOPED(scoped_free) leg_list legs = { 0 };
	struct finder *finder = call->unfinished = allocate(1, sizeof(*finder));
	struct tallies *tallies = &finder->tallies;

	*finder = (struct finder){
		call,
		choice.from,
		choice.to,
		.losses = { .width = sizeof(struct loss) / sizeof(int64_t), .key_width = 3 },
		.found = { .width = sizeof(struct numbered_interruption) / sizeof(int64_t),
			   .key_width = 1 },
	};
	table_next(call, table_query(call, "SELECT " SQL_META("last_ns"), NULL), &finder->last);
	find_losses(call, finder, &choice);
	join_losses(finder, sqlite3_value_int(arguments[1]) ? &legs : NULL);
	holder_sweep(call, &legs, tally_part, tallies);
	map_free(&tallies->by_key);
	if (tallies->all.count)
		qsort(tallies->all.items, tallies->all.count, sizeof(struct holder_tally),
		      compare_tallies);
	give_interruptions(call);
}

const struct table_function wait_shares = {
	.name = "_wait_shares",
	.columns = "(task, kind, holder, count, total_ns, max_ns, max_start_ns, tasks HIDDEN)",
	.row_size = sizeof(struct holder_sum),
	.argument_count = 1,
	.reads = "SELECT 1 FROM _absence_facts, " SWEEP_READS,
	.call = share_waits,
	.resume = give_shares,
	.release = sharer_free,
};

const struct table_function interruptions = {
	.name = "_interruptions",
	.columns = "(task, start_ns, end_ns, cpu, is_clean, is_cut, kind, holder, holder_ns, "
		   "tasks HIDDEN, with_causes HIDDEN)",
	.row_size = sizeof(struct interruption),
	.argument_count = 2,
	.reads = "SELECT 1 FROM _absence_facts, " SWEEP_READS,
	.call = find_interruptions,
	.resume = give_interruptions,
	.release = finder_free,
};
