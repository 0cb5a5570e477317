/*
 * The class cstate has a CPU's stays in idle states. One event, cpu_idle, both enters a state and
 * leaves it. It names the CPU in a field, and the state by its index in the idle driver's list.
 *
 *   time  cpu_id  state        reported
 *   100   0       2
 *   400   0       4294967295   state 2, 100-400
 *   500   1       4294967295   500, with no start and so with no state
 */
#include <stdlib.h>

#include "base/limits.h"
#include "model/classes/class_trackers.h"
#include "model/spans/span_fact.h"

#define LEAVES_IDLE UINT32_MAX

enum {
	STATE,
	CPU
};

struct idle_state {
	struct class_state base;
	ARRAY(struct span_fact) stays; /* by CPU; the source is 0 while it is not idle */
};

static int64_t source_of(struct model *model, const struct idle_state *state, int32_t cpu,
			 uint32_t index)
{
	const char *name = stated_idle_state(&model->trace->info.stated, cpu, index);

	if (index == LEAVES_IDLE)
		return span_fact_source(model, state->base.class, NULL, NO_VALUE, 0)->id;
	return span_fact_source(model, state->base.class, name, index, 0)->id;
}

static void on_idle(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		    const struct event *event)
{
	struct idle_state *state = binding->detail;
	int64_t number = field_integer(binding->fields[CPU], event);
	int64_t value = field_integer(binding->fields[STATE], event);
	bool leaves = (uint32_t)value == LEAVES_IDLE;

	if (number < 0 || number >= LIMIT_CPUS || value == NO_VALUE)
		return;
	array_extend_to(&state->stays, (size_t)number + 1);

	struct span_fact *stay = &state->stays.items[number];

	if (leaves && stay->source && stay->time >= cpu->gap_end) {
		span_fact_end(stay, model, event->time);
	} else {
		if (stay->source)
			span_fact_lacks(stay, model, MISSING_END);
		span_fact_begin(stay, model, cpu, event,
				source_of(model, state, (int32_t)number, (uint32_t)value));
		stay->cpu = number;
		if (leaves)
			span_fact_lacks(stay, model, MISSING_START);
	}
	if (leaves)
		stay->source = 0;
}

static void finish(struct model *model, void *any_state)
{
	struct idle_state *state = any_state;

	for (size_t i = 0; i < state->stays.count; i++)
		if (state->stays.items[i].source)
			span_fact_lacks(&state->stays.items[i], model, MISSING_END);
}

static void free_state(void *state)
{
	free(((struct idle_state *)state)->stays.items);
}

static const struct tracked_event events[] = {
	{ "power:cpu_idle", on_idle, .integers = { [STATE] = "state", [CPU] = "cpu_id" } },
	{ 0 },
};

const struct class_tracker cstate_tracker = { "cstate", events, sizeof(struct idle_state), finish,
					      free_state };
