/*
 * _interruptions(tasks, with_causes) joins a task's runnable and interrupted times that touch, and
 * names whoever had most of each. It takes a JSON list of rows in `tasks`, and clips to the window.
 *
 *   time            100        200    210        260    270        400
 *   task A          running    irq    runnable, behind  running    sleeping
 *                                     B          irq
 *   interruptions   200-270, due to B, which had 50. The longest clean stretch is 270-400.
 */
#include <stdlib.h>
#include <string.h>

#include "base/files/sorted_runs.h"
#include "store/functions/definitions.h"
#include "store/functions/sweeps/choice.h"
#include "store/functions/sweeps/holder_tallies.h"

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
#define LOSSES_AT_A_TIME 8192
#define WIDTH_OF(type) (sizeof(type) / sizeof(int64_t))

/* A loss that must be tallied to find the cause of the interruption with that `number`. */
struct shared_loss {
	int64_t start, number, end, task, cpu, kind, holder;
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
	struct sorted_runs shared;	   /* by time */
	struct sorted_runs shares; /* by key, whose owner is the number of an interruption */
	struct holder_sum share;   /* the next of those, if `has_share` */
	bool has_share;
	struct error error;
};

static void finder_free(void *any_finder)
{
	struct finder *finder = any_finder;

	sorted_runs_free(&finder->losses);
	sorted_runs_free(&finder->found);
	sorted_runs_free(&finder->shared);
	sorted_runs_free(&finder->shares);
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

/* Most interruptions are one interrupt, and need no tally. */
static void note_holder(struct finder *finder, const struct loss *loss, int64_t start,
			struct numbered_interruption *open, bool is_alone)
{
	if (is_alone && loss->kind != LOST_WAITING)
		name_cause(&open->row, loss->kind, loss->holder, open->row.end - start);
	else
		keep(finder, &finder->shared,
		     &(struct shared_loss){ start, open->number, open->row.end, loss->task,
					    loss->cpu, loss->kind, loss->holder });
}

/* Joins the losses into interruptions. */
static void join_losses(struct finder *finder, bool with_causes)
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
		if (with_causes)
			note_holder(finder, &loss, start, &open, !follows && !is_followed);
	}
	if (is_open)
		keep(finder, &finder->found, &open);
	sorted_runs_free(&finder->losses);
	has_result(finder, sorted_runs_finish(&finder->found, &finder->error));
}

/* Tallies @legs up to @to, and leaves in them what lies beyond. */
static void tally_span(struct finder *finder, struct tallies *tallies, leg_list *legs, int64_t to)
{
	SCOPED(scoped_free) leg_list clipped = { 0 };
	SCOPED(buffer_free) struct buffer sums = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < legs->count; i++) {
		struct sweep_leg leg = legs->items[i];

		if (leg.end > to) {
			legs->items[kept] = leg;
			legs->items[kept++].start = leg.end = to;
		}
		*array_push(&clipped) = leg;
	}
	legs->count = kept;
	holder_sweep(finder->call, &clipped, tally_part, tallies);
	tallies_give(tallies, to, &sums);
	for (size_t at = 0; at < sums.size; at += sizeof(struct holder_sum))
		keep(finder, &finder->shares, sums.data + at);
}

/*
 * The losses are shared out for one span of time after another, which bounds the memory. Each span
 * also sweeps the legs that it inherits, so a long queue makes it take more new ones.
 */
static void share_losses(struct finder *finder)
{
	SCOPED(tallies_free) struct tallies tallies = { 0 };
	SCOPED(scoped_free) leg_list legs = { 0 };
	struct shared_loss loss;

	has_result(finder, sorted_runs_finish(&finder->shared, &finder->error));
	for (size_t room = LOSSES_AT_A_TIME; read_back(finder, &finder->shared, &loss); room--) {
		const struct sweep_leg leg = { loss.cpu, loss.start, loss.end, loss.task,
					       loss.number };

		if (!room) {
			tally_span(finder, &tallies, &legs, loss.start);
			room = LOSSES_AT_A_TIME + legs.count;
		}
		if (loss.kind == LOST_WAITING)
			*array_push(&legs) = leg;
		else
			tally_part(&tallies, &leg,
				   &(struct holding){ loss.start, loss.end, loss.kind,
						      .source = loss.holder });
	}
	tally_span(finder, &tallies, &legs, INT64_MAX);
	sorted_runs_free(&finder->shared);
	has_result(finder, sorted_runs_finish(&finder->shares, &finder->error));
	finder->has_share = read_back(finder, &finder->shares, &finder->share);
}

/* Takes the next share, joined with the others of its key. */
static struct holder_sum take_share(struct finder *finder)
{
	struct holder_sum sum = finder->share;
	const struct holder_sum *more = &finder->share;

	while ((finder->has_share = read_back(finder, &finder->shares, &finder->share)) &&
	       !memcmp(&more->key, &sum.key, sizeof(sum.key))) {
		sum.total = (int64_t)((uint64_t)sum.total + (uint64_t)more->total);
		if (more->max > sum.max ||
		    (more->max == sum.max && more->max_start < sum.max_start)) {
			sum.max = more->max;
			sum.max_start = more->max_start;
		}
	}
	return sum;
}

/* The cause has the largest share. Of equal ones, it is that with the earliest longest part. */
static void give_interruption(struct finder *finder, struct numbered_interruption *found)
{
	struct interruption *row = &found->row;
	int64_t max_start = INT64_MAX;

	while (finder->has_share && finder->share.key.owner <= found->number) {
		const struct holder_sum sum = take_share(finder);

		if (sum.total > row->holder_ns ||
		    (sum.total == row->holder_ns && sum.max_start < max_start)) {
			name_cause(row, sum.key.kind, sum.key.holder, sum.total);
			max_start = sum.max_start;
		}
	}
	buffer_put(&finder->call->rows, row, sizeof(*row));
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
	struct finder *finder = call->unfinished = allocate(1, sizeof(*finder));

	*finder = (struct finder){
		call,
		choice.from,
		choice.to,
		.losses = { .width = WIDTH_OF(struct loss), .key_width = 3 },
		.found = { .width = WIDTH_OF(struct numbered_interruption), .key_width = 1 },
		.shared = { .width = WIDTH_OF(struct shared_loss), .key_width = 2 },
		.shares = { .width = WIDTH_OF(struct holder_sum),
			    .key_width = WIDTH_OF(struct holder_key) },
	};
	table_next(call, table_query(call, "SELECT " SQL_META("last_ns"), NULL), &finder->last);
	find_losses(call, finder, &choice);
	join_losses(finder, sqlite3_value_int(arguments[1]));
	share_losses(finder);
	give_interruptions(call);
}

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
