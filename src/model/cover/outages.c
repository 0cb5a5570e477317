/*
 * An outage is noted in the first reading, and becomes a gap in the second.
 *
 * A suspend lasts from the first of the phases below to begin until the last of them ends. After a
 * deep sleep the clock catches up only in the phase syscore_resume, so that one belongs to it too.
 *
 * A CPU announces that it is going offline, but then runs for a while yet. So it is offline from
 * its last activity before it is brought back, or before the trace ends:
 *
 *   time    100                  110                     900
 *   event   cpuhp_enter down     CPU 1's last event      cpuhp_enter up      offline 110-900
 *   or      cpuhp/1 parks        CPU 1's last switch     cpuhp/1 runs        offline 110-900
 */
#include "model/cover/outages.h"

#include "model/timeline.h"

/* From enum cpuhp_state: the state of an offline CPU, and the first step away from it. */
#define CPUHP_OFFLINE 0
#define CPUHP_FIRST_STEP 1

enum {
	ACTION,
	BEGINS,
	CPU,
	TARGET,
	STEP
};

static void add_outage(struct model *model, int32_t cpu, int64_t start, int64_t end)
{
	struct event_gap extent = { end, NO_VALUE, cpu < 0 ? GAP_SUSPENDED : GAP_OFFLINE };

	*array_push(&model->evidence.found->outages) = (struct gap){ start, cpu, extent };
}

/* A binary trace has the address of the action's name, and a text has the name. */
static bool is_action(const struct model *model, const struct field *field,
		      const struct event *event, const char *wanted)
{
	const char *name = NULL;
	size_t size = 0;

	if (field && field->kind == FIELD_TEXT) {
		name = field_bytes(field, event, &size);
	} else if (field_is_present(field, event)) {
		name = map_get(
			&model->trace->kernel_strings,
			load_unsigned(event->payload + field->offset, field->size, field->swap));
		size = name ? strlen(name) : 0;
	}
	return size == strlen(wanted) && !memcmp(name, wanted, size);
}

static void on_suspend_phase(struct model *model, const struct binding *binding,
			     struct cpu_state *cpu, const struct event *event)
{
	struct evidence *evidence = &model->evidence;
	struct gap_list *outages = &evidence->found->outages;
	const struct field *action = binding->fields[ACTION];
	bool begins = field_integer(binding->fields[BEGINS], event) > 0;
	bool is_sleep = is_action(model, action, event, "machine_suspend") ||
			is_action(model, action, event, "timekeeping_freeze");
	bool is_return = !begins && is_action(model, action, event, "syscore_resume");

	timeline_follow(model, cpu, event);
	if (is_sleep && begins && !evidence->suspend_depth++) {
		add_outage(model, -1, event->time, GAP_OPEN_END);
		evidence->suspend = outages->count;
	} else if (is_sleep && !begins && evidence->suspend_depth) {
		if (!--evidence->suspend_depth && evidence->suspend)
			outages->items[evidence->suspend - 1].extent.end = event->time;
	} else if (is_return && evidence->suspend) {
		outages->items[evidence->suspend - 1].extent.end = event->time;
		evidence->suspend_depth = 0;
		evidence->suspend = 0;
	} else if (!is_sleep && !evidence->suspend_depth &&
		   !is_action(model, action, event, "syscore_resume")) {
		evidence->suspend = 0;
	}
}

static void end_offline(struct model *model, struct cpu_state *cpu, int64_t last_activity,
			int64_t end)
{
	/* A perf recording marks this time itself. */
	if (cpu->offline_until <= last_activity)
		add_outage(model, cpu->number, last_activity, end);
	cpu->offline_since = NO_VALUE;
	cpu->switched_in = NULL;
}

static int64_t last_activity(const struct model *model, const struct cpu_state *cpu)
{
	return cpu->last_time == NO_VALUE ? model->first_time : cpu->last_time;
}

static void on_hotplug_step(struct model *model, const struct binding *binding,
			    struct cpu_state *cpu, const struct event *event)
{
	int64_t number = field_integer(binding->fields[CPU], event);
	int64_t target = field_integer(binding->fields[TARGET], event);
	bool is_first_step = field_integer(binding->fields[STEP], event) == CPUHP_FIRST_STEP;

	tasks_of_event(model, cpu, event);
	if (number < 0 || number >= LIMIT_CPUS || (target != CPUHP_OFFLINE && !is_first_step))
		return;

	struct cpu_state *subject = model_cpu(model, (int32_t)number);

	if (target == CPUHP_OFFLINE)
		subject->offline_since = event->time;
	else
		end_offline(model, subject, last_activity(model, subject), event->time);
}

static bool is_hotplug_thread(const struct task *task)
{
	return task->comm && !strncmp(task->comm, "cpuhp/", strlen("cpuhp/"));
}

void outages_take_switch(struct model *model, struct cpu_state *cpu, const struct task *prev,
			 const struct task *next, bool parks)
{
	if (cpu->number < 0)
		return;
	if (parks && is_hotplug_thread(prev))
		cpu->offline_since = model->now;
	else if (cpu->offline_since != NO_VALUE && is_hotplug_thread(next) &&
		 cpu->switched_at >= cpu->offline_since)
		end_offline(model, cpu, cpu->switched_at, model->now);
}

const struct tracked_event outages_events[] = {
	{ "cpuhp:cpuhp_enter", on_hotplug_step,
	  .integers = { [CPU] = "cpu", [TARGET] = "target", [STEP] = "idx" } },
	{ "power:suspend_resume",
	  on_suspend_phase,
	  { [ACTION] = "action", [BEGINS] = "start" },
	  .texts[ACTION] = "action" },
	{ 0 },
};

void outages_finish(struct model *model)
{
	for (size_t i = 1; i < model->cpus.count; i++) {
		struct cpu_state *cpu = model->cpus.items[i];

		if (cpu && cpu->offline_since != NO_VALUE)
			end_offline(model, cpu, last_activity(model, cpu), GAP_OPEN_END);
	}
}
