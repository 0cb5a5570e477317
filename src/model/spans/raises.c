/*
 * Delays. A raise is kept until the span that it asks for begins, and that uses it up.
 *
 *   time    100          120          150          170         300
 *   event   raise vec=3  raise vec=3  entry vec=3  exit vec=3  entry vec=3
 *
 * The first run has a delay of 50, and of 30 from the last raise. The second has none. A softirq is
 * pending on a CPU and not in a task, so on PREEMPT_RT the raise goes to whichever task enters
 * first. A raise from before a gap gives no delay, since the gap may hide the begin that it led to.
 * Nor is a raise after a gap known to be the first, until that vector has run again.
 */
#include "model/spans/span_binding.h"
#include "model/trackers/causes.h"

#define VECTORS_PER_CPU 32
#define NET_TX 2
#define NET_RX 3

/* Gives NULL if @vector is out of range. */
static inline struct raise *raise_on_cpu(struct rule_state *state, const struct cpu_state *cpu,
					 uint64_t vector)
{
	size_t at = (size_t)(cpu->number + 1) * VECTORS_PER_CPU + (size_t)vector;

	if (unlikely(vector >= VECTORS_PER_CPU))
		return NULL;
	if (unlikely(at >= state->raises_on_cpus.count))
		array_extend_to(&state->raises_on_cpus, at + 1);
	return &state->raises_on_cpus.items[at];
}

/* Finds or adds the raise. */
static struct raise *raise_of_key(struct model *model, struct rule_state *state, uint64_t key)
{
	struct raise *raise = map_get(&state->raises, key), *spare = model->spans.spare_raises;

	if (raise)
		return raise;
	raise = spare ? spare : model_alloc(model, sizeof(*raise));
	map_put(&state->raises, key, raise);
	model->spans.spare_raises = raise->next_spare;
	return raise;
}

/* All that happened on @cpu since this time is in the trace. */
static inline int64_t seen_since(const struct cpu_state *cpu)
{
	return MAX(cpu->gap_end, cpu->covered_since);
}

/* A roaming worker may have served @raise on an unrecorded CPU, unless it just woke for it. */
static inline bool may_be_stale(const struct model *model, const struct task *worker,
				const struct raise *raise)
{
	if (likely(!worker || !worker->roams))
		return false;

	const struct slice *slice = &worker->slice;
	int64_t arrival = worker->on_cpu ? slice->start - MAX(slice->delay, 0) : model->now;

	return raise->first < arrival - SHORTEST_ABSENCE;
}

/* A softirq that several have raised is due to none of them alone. */
static void add_origin(const struct model *model, struct cpu_state *cpu, struct raise *raise,
		       const struct task *raiser, uint64_t vector, const struct event *event)
{
	struct origin origin = causes_origin(model, raiser, event);

	/* With no flags, the tick looks like the task that it interrupts. It never raises these. */
	if (!event->type->common_flags && vector != NET_TX && vector != NET_RX)
		origin.task = NULL;
	cpu->raised_for = origin.task;
	if (!raise->raiser)
		raise->origin = origin;
	else if (raise->origin.task != origin.task)
		raise->origin.task = NULL;
}

void raises_add_on_cpu(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		       const struct event *event)
{
	const struct span_binding *detail = binding->detail;
	struct task *raiser = tasks_of_event(model, cpu, event);
	uint64_t vector = span_key(model, binding, cpu, event);
	struct raise *raise = raise_on_cpu(detail->state, cpu, vector);

	if (unlikely(!raise))
		return;
	if (unlikely(model_wants(model, FACT_ABSENCE)))
		add_origin(model, cpu, raise, raiser, vector, event);
	if (!raise->raiser) {
		raise->first = event->time;
		raise->raiser = raiser;
	}
	raise->last = event->time;
}

void raises_add_by_key(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		       const struct event *event)
{
	const struct span_binding *detail = binding->detail;
	struct task *raiser = tasks_of_event(model, cpu, event);
	struct raise *raise =
		raise_of_key(model, detail->state, span_key(model, binding, cpu, event));

	*raise = (struct raise){ event->time, event->time, .raiser = raiser };
	if (detail->rule->raise_rule == RAISE_EXPIRY)
		raise->last = field_integer(binding->fields[TIMER_CLOCK], event);
	else if (unlikely(model_wants(model, FACT_ABSENCE)))
		raise->origin = causes_origin(model, raiser, event);
}

static void set_delays(struct run *run, const struct raise *raise)
{
	struct run_fact *fact = &run->fact;

	run->origin = raise->origin;
	fact->delay = fact->time - raise->first;
	fact->last_delay = fact->time - raise->last;
	fact->raiser = raise->raiser->id;
}

static void set_lateness(struct run *run, int64_t expires, int64_t now)
{
	if (expires < 0 || now < 0 || now - expires > run->fact.time)
		return;
	/* A timer with slack may fire before it expires. */
	run->fact.delay = run->fact.last_delay = MAX(now - expires, 0);
	run->expiry = run->fact.time - run->fact.delay;
}

/* Whether no earlier raise can be missing. As perf does, this trusts a whole trace's first. */
static inline bool is_surely_first(const struct model *model, const struct cpu_state *cpu,
				   const struct raise *raise)
{
	return raise->served_at ? raise->served_at >= seen_since(cpu)
				: cpu->first_time >= seen_since(cpu) && !model->cover->some_tasks;
}

void raises_consume_on_cpu(const struct model *model, struct rule_state *state,
			   const struct cpu_state *cpu, struct span *span)
{
	struct raise *raise = raise_on_cpu(state, cpu, span->key);
	struct run_fact *fact = &span->run.fact;

	if (unlikely(!raise))
		return;
	if (raise->raiser && is_surely_first(model, cpu, raise))
		set_delays(&span->run, raise);
	else if (raise->raiser && raise->last >= seen_since(cpu))
		fact->last_delay = fact->time - raise->last;
	raise->raiser = NULL;
	raise->served_at = fact->time;
}

void raises_consume_by_key(struct model *model, const struct binding *binding,
			   struct cpu_state *cpu, const struct event *event, struct span *span)
{
	const struct span_binding *detail = binding->detail;
	enum raise_rule rule = detail->rule->raise_rule;
	struct raise *raise = map_remove(&detail->state->raises, span->key);

	if (!raise)
		return;
	raise->next_spare = model->spans.spare_raises;
	model->spans.spare_raises = raise;
	if (raise->first < MAX(model->any_gap_end, cpu->covered_since) ||
	    (rule != RAISE_EXPIRY && may_be_stale(model, cpu->current, raise)))
		return;
	if (rule == RAISE_EXPIRY)
		set_lateness(&span->run, raise->last,
			     field_integer(binding->fields[TIMER_CLOCK], event));
	else
		set_delays(&span->run, raise);
}
