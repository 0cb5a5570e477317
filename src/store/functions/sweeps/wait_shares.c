/*
 * _wait_shares(tasks) sums each task's runnable time by who held the CPU, clipped to the window. It
 * takes a JSON list of rows in `tasks`. A row is a struct holder_sum, and a key may recur.
 */
#include <stdlib.h>

#include "store/functions/definitions.h"
#include "store/functions/sweeps/choice.h"
#include "store/functions/sweeps/holder_tallies.h"

#define WAITS_AT_A_TIME 65536
#define MOST_KEPT_TALLIES 65536
#define SPARSE_SLOTS 8192

/* The waits are shared out for one span of time after another, which bounds the memory. */
struct sharer {
	struct fact_choice choice; /* `from` moves on. */
	struct tallies tallies;
};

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
	const struct absence_fact *wait;
	struct absence_fact spare;

	while ((wait = table_view_fact(call, scan, &spare))) {
		if (wait->state != ABSENCE_RUNNABLE || !choice_has_task(choice, wait->task) ||
		    !choice_has_cpu(choice, wait->cpu))
			continue;

		int64_t end = MIN(wait->time + wait->duration, to);

		*array_push(&legs) = (struct sweep_leg){ wait->cpu, MAX(wait->time, choice->from),
							 end, wait->task, wait->task };
		latest_end = MAX(latest_end, end);
		if (legs.count == WAITS_AT_A_TIME)
			scan->to = to = MIN(to, latest_end);
	}
	holder_sweep(call, &legs, tally_part, &sharer->tallies);
	choice->from = to;
}

static void give_shares(struct table_call *call)
{
	struct sharer *sharer = call->unfinished;

	while (sharer->choice.from < sharer->choice.to && call->status == SQLITE_OK) {
		if (sharer->tallies.all.count > MOST_KEPT_TALLIES)
			tallies_give(&sharer->tallies, sharer->choice.from, &call->rows);
		if (call->rows.size)
			return;
		share_span(call, sharer);
	}
	tallies_give(&sharer->tallies, INT64_MAX, &call->rows);
	sharer_free(sharer);
	call->unfinished = NULL;
}

static void share_waits(struct table_call *call, sqlite3_value **arguments)
{
	struct sharer *sharer = call->unfinished = allocate(1, sizeof(*sharer));

	sharer->choice = choice_read(call, arguments[0]);
	map_reserve(&sharer->tallies.by_key, SPARSE_SLOTS);
	give_shares(call);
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
