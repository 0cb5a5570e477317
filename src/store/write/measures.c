#include "store/write/measures.h"

#define INTEGERS_IN(type) (sizeof(type) / sizeof(int64_t))

const struct fact_table fact_tables[FACT_KINDS] = {
	[FACT_RUN] = { "run_facts", INTEGERS_IN(struct run_fact), 0 },
	[FACT_TIMELINE] = { "timeline_facts", INTEGERS_IN(struct timeline_fact), 0 },
	[FACT_HCALL] = { "hcall_facts", INTEGERS_IN(struct hcall_fact), 0 },
	[FACT_SPAN] = { "_span_facts", INTEGERS_IN(struct span_fact), 0 },
	[FACT_SWITCH] = { "switch_facts",
			  offsetof(struct switch_fact, prev_state) / sizeof(int64_t), 1 },
	[FACT_WAIT] = { "wait_facts", INTEGERS_IN(struct wait_fact), 0 },
	[FACT_MIGRATION] = { "migration_facts", INTEGERS_IN(struct migration_fact), 0 },
	[FACT_CHARGE] = { "charge_facts", INTEGERS_IN(struct charge_fact), 0 },
	[FACT_SAMPLE] = { "sample_facts", offsetof(struct sample_fact, comm) / sizeof(int64_t), 1 },
	[FACT_COUNTER] = { "counter_facts", INTEGERS_IN(struct counter_fact), 0 },
};

static void add_run(struct totals *totals, const void *fact)
{
	const struct run_fact *run = fact;
	struct total_key key = { run->source, NO_VALUE, run->cpu, run->handled };

	if (run->duration == NO_VALUE)
		totals_add_incomplete(totals, &key, run->time);
	else
		totals_add(totals, &key, run->time, run->duration, run->self);
}

static void add_delay(struct totals *totals, const void *fact)
{
	const struct run_fact *run = fact;
	struct total_key key = { run->source, NO_VALUE, run->cpu, 0 };

	if (run->delay == NO_VALUE || run->last_delay == NO_VALUE)
		return;
	totals_add(totals, &key, run->time - run->delay, run->delay, NO_VALUE);
	key.tag = 1;
	totals_add(totals, &key, run->time - run->last_delay, run->last_delay, NO_VALUE);
}

static void add_stretch(struct totals *totals, const void *fact)
{
	const struct timeline_fact *stretch = fact;
	struct total_key key = { stretch->source, stretch->task, stretch->cpu, stretch->level };

	if (stretch->duration != NO_VALUE)
		totals_add_clipped(totals, &key, stretch->time, stretch->duration);
}

static void add_hcall(struct totals *totals, const void *fact)
{
	const struct hcall_fact *call = fact;
	struct total_key key = { call->source, call->task, call->cpu, call->retval };

	if (call->missing)
		totals_add_incomplete(totals, &key, call->time);
	else if (call->duration == NO_VALUE)
		totals_add_point(totals, &key, call->time, NO_VALUE);
	else
		totals_add(totals, &key, call->time, call->duration, NO_VALUE);
}

static void add_slice(struct totals *totals, const void *fact)
{
	const struct switch_fact *slice = fact;
	struct total_key key = { NO_VALUE, slice->prev_task, slice->cpu, NO_VALUE };

	if (slice->run == NO_VALUE)
		totals_add_incomplete(totals, &key, slice->time);
	else
		totals_add_clipped(totals, &key, slice->time - slice->run, slice->run);
}

static void add_wait(struct totals *totals, const void *fact)
{
	const struct wait_fact *wait = fact;
	struct total_key key = { NO_VALUE, wait->task, wait->cpu, wait->preempted };

	if (wait->duration == NO_VALUE)
		totals_add_incomplete(totals, &key, wait->time);
	else
		totals_add(totals, &key, wait->time, wait->duration, NO_VALUE);
}

static void add_charge(struct totals *totals, const void *fact)
{
	const struct charge_fact *charge = fact;
	struct total_key key = { NO_VALUE, charge->task, charge->cpu, NO_VALUE };

	totals_add_point(totals, &key, charge->time, charge->runtime);
}

static void add_count(struct totals *totals, const void *fact)
{
	const struct counter_fact *count = fact;
	const int64_t amounts[] = { count->value, count->estimate, count->enabled, count->running };

	for (size_t tag = 0; tag < ARRAY_SIZE(amounts) && amounts[tag] != NO_VALUE; tag++) {
		struct total_key key = { count->event, count->task, count->cpu, (int64_t)tag };

		totals_add_point(totals, &key, count->time, amounts[tag]);
	}
}

const struct measure measures[MEASURE_COUNT] = {
	{ "run_totals", FACT_RUN, add_run },
	{ "delay_totals", FACT_RUN, add_delay },
	{ "timeline_totals", FACT_TIMELINE, add_stretch },
	{ "hcall_totals", FACT_HCALL, add_hcall },
	{ "slice_totals", FACT_SWITCH, add_slice },
	{ "wait_totals", FACT_WAIT, add_wait },
	{ "charge_totals", FACT_CHARGE, add_charge },
	{ "counter_totals", FACT_COUNTER, add_count },
};
