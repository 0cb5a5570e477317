/*
 * The tracer timerlat gives a sample for each context that its timer reaches. A sample's span runs
 * from the timer's expiry. Newer kernels give each sample a second time, as a tracepoint.
 *
 *   time  event            seqnum  context  latency   reported
 *   130   timerlat         7       0        30        irq, 100-130
 *   131   timerlat_sample  7       0        30
 *   180   timerlat         7       1        80        thread, 100-180
 */
#include <stdlib.h>

#include "model/classes/class_trackers.h"
#include "model/spans/span_fact.h"

enum {
	SERIAL,
	CONTEXT,
	LATENCY
};

static const char *const contexts[] = { "irq", "thread", "user" };

struct latency_sample {
	const struct event_type *type; /* NULL if there has been none */
	int64_t serial;
};

struct timerlat_state {
	struct class_state base;
	ARRAY(struct latency_sample) latest; /* for each CPU, one for each context */
};

static bool is_repeat(struct timerlat_state *state, const struct cpu_state *cpu, size_t context,
		      struct latency_sample sample)
{
	size_t at = ((size_t)cpu->number + 1) * ARRAY_SIZE(contexts) + context;

	array_extend_to(&state->latest, at + 1);

	struct latency_sample *latest = &state->latest.items[at];

	if (latest->type && latest->type != sample.type && latest->serial == sample.serial)
		return true;
	*latest = sample;
	return false;
}

static void take_sample(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			const struct event *event)
{
	struct timerlat_state *state = binding->detail;
	struct latency_sample sample = { event->type,
					 field_integer(binding->fields[SERIAL], event) };
	uint64_t context = (uint64_t)field_integer(binding->fields[CONTEXT], event);
	int64_t latency = field_integer(binding->fields[LATENCY], event);
	struct span_fact fact;

	/* The task must exist whatever becomes of the event, so that the ids never differ. */
	tasks_of_event(model, cpu, event);
	if (context >= ARRAY_SIZE(contexts) || is_repeat(state, cpu, (size_t)context, sample))
		return;
	span_fact_begin(
		&fact, model, cpu, event,
		span_fact_source(model, state->base.class, contexts[context], NO_VALUE, 0)->id);
	if (latency < 0 || latency > event->time) {
		span_fact_lacks(&fact, model, MISSING_START);
		return;
	}
	fact.time -= latency;
	span_fact_end(&fact, model, event->time);
}

static void free_state(void *state)
{
	free(((struct timerlat_state *)state)->latest.items);
}

static const struct tracked_event events[] = {
	{ "ftrace:timerlat", take_sample, .integers = { "seqnum", "context", "timer_latency" } },
	{ "osnoise:timerlat_sample", take_sample,
	  .integers = { "seqnum", "context", "timer_latency" } },
	{ 0 },
};

const struct class_tracker timerlat_tracker = { "timerlat", events, sizeof(struct timerlat_state),
						NULL, free_state };
