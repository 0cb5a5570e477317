/*
 * An outage is noted in the first reading, and becomes a gap in the second.
 *
 * A suspend lasts from the first of the phases below to begin until the last of them ends. After a
 * deep sleep the clock catches up only in the phase syscore_resume, so that one belongs to it too.
 *
 * A CPU announces that it is going offline, but then runs for a while yet. So it is offline from
 * its last activity before it is brought back, or before the trace ends. Without the announcements,
 * its thread cpuhp/N tells: the CPU is offline in the longest pause while that thread is parked.
 * The stopper thread, migration/N, is the last to run before the pause and the first after it.
 *
 *   time    100               110               900              910
 *   event   cpuhp_enter down  its last event    cpuhp_enter up                 offline 110-900
 *   or      cpuhp/1 parks     migration/1 runs  migration/1 runs cpuhp/1 runs  offline 110-900
 *   or      the trace begins                    migration/1 runs cpuhp/1 runs  offline 100-900
 *
 * The kernel removes perf's events from a CPU while cpuhp/N is running, and does not put them back.
 * So a CPU whose last switch is to that thread is not seen again, even if it comes back.
 */
#include "model/cover/outages.h"

#include "model/timeline.h"

/* From enum cpuhp_state: the state of an offline CPU, and the first step away from it. */
#define CPUHP_OFFLINE 0
#define CPUHP_FIRST_STEP 1
/* A CPU takes less than this from one step of going down or coming up to the next. */
#define LONGEST_HOTPLUG_STEP 500000000

enum {
	ACTION,
	BEGINS,
	CPU,
	TARGET,
	STEP
};

static void add_outage(struct model *model, int32_t cpu, int64_t start, int64_t end,
		       bool hides_tasks)
{
	struct event_gap extent = { end, NO_VALUE, cpu < 0 ? GAP_SUSPENDED : GAP_OFFLINE };

	*array_push(&model->evidence.found->outages) =
		(struct gap){ start, cpu, extent, hides_tasks };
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

/* Gives the time up to which the timeline of some CPU has come. */
static int64_t last_accounted(const struct model *model)
{
	int64_t time = model->first_time;

	for (size_t i = 0; i < model->cpus.count; i++)
		if (model->cpus.items[i])
			time = MAX(time, model->cpus.items[i]->since);
	return time;
}

static void on_suspend_phase(struct model *model, const struct binding *binding,
			     struct cpu_state *cpu, const struct event *event)
{
	struct evidence *evidence = &model->evidence;
	const struct field *action = binding->fields[ACTION];
	bool begins = field_integer(binding->fields[BEGINS], event) > 0;
	bool is_sleep = is_action(model, action, event, "machine_suspend") ||
			is_action(model, action, event, "timekeeping_freeze");
	bool is_resume = is_action(model, action, event, "syscore_resume");

	/* Where the first phase is seen only to end, it began at some time that nothing shows. */
	if (is_sleep && !evidence->suspend_depth) {
		add_outage(model, -1, begins ? event->time : last_accounted(model), GAP_OPEN_END,
			   false);
		evidence->suspend = evidence->found->outages.count;
	}
	timeline_follow(model, cpu, event);
	if (is_sleep && begins)
		evidence->suspend_depth++;
	else if (is_sleep && evidence->suspend_depth)
		evidence->suspend_depth--;
	else if (is_resume && !begins)
		evidence->suspend_depth = 0;
	if (evidence->suspend_depth || !evidence->suspend)
		return;
	if (is_sleep || is_resume)
		evidence->found->outages.items[evidence->suspend - 1].extent.end = event->time;
	else
		evidence->suspend = 0;
}

static void end_offline(struct model *model, struct cpu_state *cpu, int64_t start, int64_t end)
{
	/* A perf recording by kwork-record marks this time itself. */
	if (cpu->offline_until <= start)
		add_outage(model, cpu->number, start, end, false);
	cpu->hotplug.state = HOTPLUG_ONLINE;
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

	if (target == CPUHP_OFFLINE && subject->hotplug.state != HOTPLUG_PARKED)
		subject->hotplug =
			(struct hotplug_signs){ HOTPLUG_ANNOUNCED, .since = event->time };
	else if (target != CPUHP_OFFLINE && task_is_called(subject->switched_in, "cpuhp/"))
		subject->hotplug.state = HOTPLUG_ONLINE; /* outages_finish() sees to it. */
	else if (target != CPUHP_OFFLINE)
		end_offline(model, subject, last_activity(model, subject), event->time);
}

void outages_take_switch(struct model *model, struct cpu_state *cpu, const struct task *prev,
			 const struct task *next, bool parks)
{
	struct hotplug_signs *hotplug = &cpu->hotplug;
	int64_t now = model->now;

	if (cpu->number < 0)
		return;
	if (hotplug->state == HOTPLUG_PARKED &&
	    now - cpu->switched_at > hotplug->pause_end - hotplug->pause_start) {
		hotplug->pause_start = cpu->switched_at;
		hotplug->pause_end = now;
	}
	if (parks && task_is_called(prev, "cpuhp/")) {
		*hotplug = (struct hotplug_signs){ HOTPLUG_PARKED, now, now, now };
	} else if (hotplug->state == HOTPLUG_UNSEEN) {
		bool is_starting = !prev->tid && task_is_called(next, "migration/");

		*hotplug = (struct hotplug_signs){ is_starting ? HOTPLUG_STARTING : HOTPLUG_ONLINE,
						   now, model->first_time, cpu->first_time };
	} else if (hotplug->state != HOTPLUG_PARKED &&
		   now - hotplug->since > LONGEST_HOTPLUG_STEP) {
		/* The sign was false. Before Linux 6.2, the boot CPU's target always reads as
		 * offline. */
		hotplug->state = HOTPLUG_ONLINE;
	} else if ((hotplug->state == HOTPLUG_PARKED || hotplug->state == HOTPLUG_STARTING) &&
		   task_is_called(next, "cpuhp/")) {
		end_offline(model, cpu, hotplug->pause_start, hotplug->pause_end);
	}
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

		if (!cpu)
			continue;

		int64_t last = last_activity(model, cpu);
		bool went_down = cpu->hotplug.state == HOTPLUG_PARKED ||
				 (cpu->hotplug.state == HOTPLUG_ANNOUNCED &&
				  last - cpu->hotplug.since <= LONGEST_HOTPLUG_STEP);

		if (task_is_called(cpu->switched_in, "cpuhp/") && last < model->now)
			add_outage(model, cpu->number, last, GAP_OPEN_END, true);
		else if (went_down)
			end_offline(model, cpu, last, GAP_OPEN_END);
	}
}
