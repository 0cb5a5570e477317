/* What each table of totals sums. These read only a fact's integers, so a stored row will do. */
#include "queries/producers.h"
#include "store/totals/intervals.h"

void sum_run(struct totals *totals, const void *fact)
{
	const struct run_fact *run = fact;
	int64_t task = totals->selection.splits_tasks ? run->task : NO_VALUE;
	struct total_key key = { run->source, task, run->cpu, run->handled };

	totals_add(totals, &key, run->time, run->duration, run->self);
}

void sum_delay(struct totals *totals, const void *fact)
{
	const struct run_fact *run = fact;
	struct total_key key = { run->source, NO_VALUE, run->cpu, 0 };

	if (run->delay != NO_VALUE)
		totals_add(totals, &key, run->time - run->delay, run->delay, NO_VALUE);
	key.tag = 1;
	if (run->last_delay != NO_VALUE)
		totals_add(totals, &key, run->time - run->last_delay, run->last_delay, NO_VALUE);
}

void sum_stretch(struct totals *totals, const void *fact)
{
	const struct timeline_fact *stretch = fact;
	struct total_key key = { stretch->source, stretch->task, stretch->cpu, stretch->level };

	if (stretch->duration != NO_VALUE)
		totals_add_clipped(totals, &key, stretch->time, stretch->duration);
}

void sum_hcall(struct totals *totals, const void *fact)
{
	const struct hcall_fact *call = fact;
	struct total_key key = { call->source, call->task, call->cpu, call->retval };

	if (call->missing)
		totals_add(totals, &key, call->time, NO_VALUE, NO_VALUE);
	else if (call->duration == NO_VALUE)
		totals_add_point(totals, &key, call->time, NO_VALUE);
	else
		totals_add(totals, &key, call->time, call->duration, NO_VALUE);
}

/*
 * A runtime has its task, and as its tag the negative errno of a failure, or else NULL. A delay has
 * no task, and both of the tags that it has in delay_totals.
 */
void sum_span(struct totals *totals, const void *fact)
{
	const struct span_fact *span = fact;
	bool has_failed = span->result >= -MAX_ERRNO && span->result < 0;
	struct total_key key = { span->source, span->task, span->cpu,
				 has_failed ? span->result : NO_VALUE };

	totals_add(totals, &key, span->time, span->duration, span->self);
	if (unlikely(span->repeated > 0))
		totals_take_back(totals, &key, span->time, span->duration, span->repeated);
	key.task = NO_VALUE;
	for (key.tag = 0; span->delay != NO_VALUE && key.tag <= 1; key.tag++)
		totals_add(totals, &key, span->time - span->delay, span->delay, NO_VALUE);
}

void sum_slice(struct totals *totals, const void *fact)
{
	const struct switch_fact *slice = fact;
	struct total_key key = { NO_VALUE, slice->prev_task, slice->cpu, NO_VALUE };

	if (slice->run == NO_VALUE)
		totals_add(totals, &key, slice->time, NO_VALUE, NO_VALUE);
	else
		totals_add_clipped(totals, &key, slice->time - slice->run, slice->run);
}

void sum_wait(struct totals *totals, const void *fact)
{
	const struct wait_fact *wait = fact;
	struct total_key key = { NO_VALUE, wait->task, wait->cpu, wait->preempted };

	totals_add(totals, &key, wait->time, wait->duration, NO_VALUE);
}

void sum_absence(struct totals *totals, const void *fact)
{
	const struct absence_fact *absence = fact;
	struct total_key key = { NO_VALUE, absence->task, absence->cpu, absence->state };

	if (absence->duration != NO_VALUE)
		totals_add_clipped(totals, &key, absence->time, absence->duration);
}

void sum_charge(struct totals *totals, const void *fact)
{
	const struct charge_fact *charge = fact;
	struct total_key key = { NO_VALUE, charge->task, charge->cpu, NO_VALUE };

	totals_add_point(totals, &key, charge->time, charge->runtime);
}

void sum_count(struct totals *totals, const void *fact)
{
	const struct counter_fact *count = fact;
	const int64_t amounts[] = { count->value, count->estimate, count->enabled, count->running };

	for (size_t tag = 0; tag < ARRAY_SIZE(amounts) && amounts[tag] != NO_VALUE; tag++) {
		struct total_key key = { count->event, count->task, count->cpu, (int64_t)tag };

		totals_add_point(totals, &key, count->time, amounts[tag]);
	}
}
