/* What asks for a run, and how long the run then takes to begin. */
#include "model/spans/run_binding.h"

static struct raise *add_keyed(struct model *model, struct map *raises, uint64_t key)
{
	struct raise *raise = map_get(raises, key);

	if (raise)
		return raise;
	raise = model->free_raises ? model->free_raises : model_alloc(model, sizeof(*raise));
	if (!raise || !map_put(raises, key, raise)) {
		model->out_of_memory = true;
		return NULL;
	}
	model->free_raises = raise->next_free;
	return raise;
}

void raises_add(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		const struct event *event)
{
	const struct run_binding *run = binding->detail;
	uint64_t key = (uint64_t)field_integer(binding->fields[KEY], event);
	struct task *raiser = tasks_of_event(model, cpu, event);
	struct raise *raise;

	if (run->class->raise_rule != RAISE_FIRST_ON_CPU) {
		raise = add_keyed(model, &run->state->raises, key);
		if (!raise)
			return;
		*raise = (struct raise){ event->time, event->time, raiser, NULL };
		if (run->class->raise_rule == RAISE_EXPIRY)
			raise->last = field_integer(binding->fields[TIMER_CLOCK], event);
	} else if (key < SOFTIRQ_VECTORS) {
		raise = &cpu->raises[key];
		if (!raise->raiser || raise->first < cpu->gap_end) {
			raise->first = event->time;
			raise->raiser = raiser;
		}
		raise->last = event->time;
	}
}

static void set_delays(struct run_fact *fact, const struct raise *raise)
{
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

void raises_consume(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		    const struct event *event, struct run *run)
{
	const struct run_binding *detail = binding->detail;
	enum raise_rule rule = run->class->raise_rule;
	struct raise *raise;

	if (rule == RAISE_FIRST_ON_CPU && run->key < SOFTIRQ_VECTORS) {
		raise = &cpu->raises[run->key];
		if (raise->raiser && raise->first >= cpu->gap_end)
			set_delays(&run->fact, raise);
		raise->raiser = NULL;
		return;
	}
	raise = map_remove(&detail->state->raises, run->key);
	if (!raise)
		return;
	if (raise->first >= model->any_gap_end && rule == RAISE_EXPIRY)
		set_lateness(run, raise->last, field_integer(binding->fields[TIMER_CLOCK], event));
	else if (raise->first >= model->any_gap_end)
		set_delays(&run->fact, raise);
	raise->next_free = model->free_raises;
	model->free_raises = raise;
}
