/*
 * The class kvm has the times in which a vCPU is outside its guest. Each lasts from an exit to the
 * next entry of the same thread, which may sleep, go to user space and migrate in between.
 *
 *   time  thread  event            reported
 *   100   A       kvm_entry        nothing, since a guest's first entry follows no exit
 *   200   A       kvm_exit HLT
 *   900   A       kvm_entry        HLT, 200-900
 *   950   A       kvm_exit CPUID   950, with no end, once the trace is over
 */
#include "model/classes/class_trackers.h"
#include "model/classes/kvm_reasons.h"
#include "model/spans/span_fact.h"

struct kvm_state {
	struct class_state base;
	struct kvm_reasons reasons;
	/* From a task's id to its fact, whose source is 0 while it is in the guest. */
	struct map exits;
};

static void on_guest_exit(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			  const struct event *event)
{
	struct kvm_state *state = binding->detail;
	int64_t task = tasks_of_event(model, cpu, event)->id;
	struct span_fact *fact = map_get(&state->exits, (uint64_t)task);

	if (task == NO_VALUE)
		return;
	if (!fact)
		map_put(&state->exits, (uint64_t)task, fact = model_alloc(model, sizeof(*fact)));
	if (fact->source)
		span_fact_lacks(fact, model, MISSING_END);
	span_fact_begin(fact, model, cpu, event,
			kvm_reason_source(&state->reasons, model, state->base.class, event));
}

static void on_guest_entry(struct model *model, const struct binding *binding,
			   struct cpu_state *cpu, const struct event *event)
{
	struct kvm_state *state = binding->detail;
	const struct task *task = tasks_of_event(model, cpu, event);
	struct span_fact *fact = map_get(&state->exits, (uint64_t)task->id);

	if (!fact || !fact->source)
		return;
	if (span_fact_is_unbroken(model, fact->time, task))
		span_fact_end(fact, model, event->time);
	else
		span_fact_lacks(fact, model, MISSING_END);
	fact->source = 0;
}

static void finish(struct model *model, void *state)
{
	FOR_EACH_ENTRY(entry, &((struct kvm_state *)state)->exits)
		if (((struct span_fact *)entry->value)->source)
			span_fact_lacks(entry->value, model, MISSING_END);
}

static void free_state(void *any_state)
{
	struct kvm_state *state = any_state;

	kvm_reasons_free(&state->reasons);
	map_free(&state->exits);
}

static const struct tracked_event events[] = {
	{ "kvm:kvm_exit", .handle = on_guest_exit },
	{ "kvm:kvm_entry", .handle = on_guest_entry },
	{ "kvm_hv:kvm_guest_exit", .handle = on_guest_exit },
	{ "kvm_hv:kvm_guest_enter", .handle = on_guest_entry },
	{ 0 },
};

const struct class_tracker kvm_tracker = { "kvm", events, sizeof(struct kvm_state), finish,
					   free_state };
