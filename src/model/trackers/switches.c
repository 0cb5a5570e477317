/*
 * A switch ends the slice of one task and begins that of the next. Up to three sources tell of it,
 * always in this order, and it counts once, at the first that names the tasks:
 *
 *   1. a sample of context-switches   names the task that leaves; used only if it is all there is
 *   2. sched_switch                   names both tasks, with state and priorities
 *   3. perf's records OUT, then IN    name one task each; in a recording of CPUs, the other too
 *
 * In a recording of one task, sched_switch fires only when that task leaves. Its arrivals then come
 * from the IN records:
 *
 *   time     100     200                  201      500     600
 *   event    IN A    sched_switch A > B   OUT A    IN A    sched_switch A > C
 *   slices           A 100-200            repeat           A 500-600, after 300 off the CPU
 *
 * A slice has a length only if both of its switches were seen, with no gap between them.
 */
#include "model/trackers/switches.h"

#include "model/stacks.h"
#include "model/timeline.h"
#include "model/trackers/absences.h"
#include "model/trackers/prev_state.h"
#include "model/trackers/priorities.h"
#include "model/trackers/waits.h"

enum {
	PREV_TID,
	PREV_COMM,
	PREV_PRIO,
	PREV_STATE,
	NEXT_TID,
	NEXT_COMM,
	NEXT_PRIO
};

static const struct slice unknown_slice = {
	NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE,
};

/* The slice that @task is leaving, if its start was seen and nothing was lost since. */
static const struct slice *ending_slice(const struct cpu_state *cpu, const struct task *task)
{
	const struct slice *slice = cpu->number < 0 ? &task->slice : &cpu->slice;
	bool began = cpu->number < 0 ? task->on_cpu : cpu->switched_in == task;

	return began && slice->start >= cpu->gap_end ? slice : &unknown_slice;
}

static void put_switch(struct model *model, struct cpu_state *cpu, const struct event *event,
		       struct task *prev, struct task *next, struct task_state state)
{
	const struct slice *slice = ending_slice(cpu, prev);
	struct switch_fact fact = {
		.time = event->time,
		.cpu = known_or_none(cpu->number),
		.prev_task = prev->id,
		.prev_tid = known_or_none(prev->tid),
		.prev_prio = prev->prio,
		.next_task = next->id,
		.next_tid = known_or_none(next->tid),
		.next_prio = next->prio,
		.run = slice != &unknown_slice ? event->time - slice->start : NO_VALUE,
		.wait = slice->wait,
		.delay = slice->delay,
		.voluntary =
			state.letters || event->kind == EVENT_SWITCH ? !state.runnable : NO_VALUE,
		.migrated = slice->migrated,
		.waker_source = slice->waker_source,
		.waker_task = slice->waker_task,
		.stack = stacks_find(model, event),
		.prev_alias = tasks_alias(model, prev),
		.prev_state = state.letters,
		.next_alias = tasks_alias(model, next),
	};

	model_emit(model, FACT_SWITCH, &fact);
}

/* Sets how long @task was off any CPU and whether it moved, if it cannot have run in between. */
static void measure_absence(const struct model *model, const struct cpu_state *cpu,
			    struct task *task)
{
	bool is_idle = !task->tid;

	/* A wait that stayed inside the cover is the only sign that the sleep before it did too. */
	if (model->cover->some_cpus && !is_idle && (task->roams || task->slice.delay == NO_VALUE))
		return;
	if (task->on_cpu || task->switched_out < (is_idle ? cpu->gap_end : model->any_gap_end))
		return;
	/* It may have run where switches are missing, or on a CPU that came back unseen. */
	if (!is_idle && (task->switched_out < model->offline_until ||
			 (task->switched_out < model->unchained_at && !model->cover->some_tasks)))
		return;
	task->slice.wait = model->now - task->switched_out;
	if (task->last_cpu >= 0 && cpu->number >= 0)
		task->slice.migrated = task->last_cpu != cpu->number;
}

static void switch_in(struct model *model, struct cpu_state *cpu, struct task *task)
{
	task->slice = unknown_slice;
	if (likely(!task->unrecorded)) {
		task->slice.start = model->now;
		waits_end(model, cpu, task);
		measure_absence(model, cpu, task);
	}
	if (absences_follows(model, task))
		absences_end(model, task, model->now);
	/* A copy of the whole struct would stall the CPU, since its members were just stored. */
	cpu->slice.start = task->slice.start;
	cpu->slice.wait = task->slice.wait;
	cpu->slice.delay = task->slice.delay;
	cpu->slice.migrated = task->slice.migrated;
	cpu->slice.waker_source = task->slice.waker_source;
	cpu->slice.waker_task = task->slice.waker_task;
	task->last_cpu = cpu->number;
	task->on_cpu = task->has_run = true;
	cpu->switched_in = task;
	if (!task->tid)
		cpu->idled_at = model->now;
}

/* Collects the signs by which evidence.c tells a selection of tasks from a whole trace. */
static inline void evidence_switch(struct model *model, struct cpu_state *cpu, struct task *prev,
				   struct task *next)
{
	if (unlikely(cpu->switched_in != prev))
		evidence_surprise(model, cpu, prev, true);
	prev->signs |= SIGN_DEPARTED | (next->signs & SIGNS_LOST ? SIGN_MET_LOST : 0);
	next->signs |= prev->signs & SIGNS_LOST ? SIGN_MET_LOST : 0;
	model->evidence.switches++;
	model->evidence.switches_unvouched += !((prev->signs | next->signs) & SIGN_MET_LOST);
}

/* @next is the CPU's stranger if the source does not name it. */
static void switch_tasks(struct model *model, struct cpu_state *cpu, const struct event *event,
			 struct task *prev, struct task *next, struct task_state state)
{
	bool left_already = prev == cpu->departed;

	if (model_wants(model, FACT_SWITCH))
		put_switch(model, cpu, event, prev, next, state);
	if (next != cpu->stranger || event->kind == EVENT_SWITCH) {
		evidence_switch(model, cpu, prev, next);
		timeline_switch(model, cpu, prev, next);
	}
	if (unlikely(state.parked || cpu->hotplug.state != HOTPLUG_ONLINE))
		outages_take_switch(model, cpu, prev, next, state.parked);
	if (likely(!left_already)) {
		prev->on_cpu = false;
		prev->switched_out = model->now;
		prev->last_cpu = cpu->number;
		waits_leave_cpu(model, cpu, prev, state.runnable);
		if (absences_follows(model, prev))
			absences_leave_cpu(model, prev, event, state);
	}
	prev->has_run = true;
	prev->dead = state.dead && prev->tid > 0;
	cpu->switched_in = NULL;
	cpu->switched_out = prev;
	if (next != cpu->stranger)
		switch_in(model, cpu, next);
	cpu->switched_at = model->now;
}

static void on_sched_switch(struct model *model, const struct binding *binding,
			    struct cpu_state *cpu, const struct event *event)
{
	const struct field *const *fields = binding->fields;
	int64_t prev_tid = field_integer(fields[PREV_TID], event);
	struct task *prev = prev_tid == event->tid ? tasks_of_event(model, cpu, event)
						   : tasks_find(model, cpu, prev_tid);
	struct task *next = tasks_find_living(model, cpu, field_integer(fields[NEXT_TID], event));

	if (unlikely(prev_tid != event->tid))
		evidence_foreign_tid(model, prev, event);
	tasks_name(model, prev, fields[PREV_COMM], event);
	tasks_name(model, next, fields[NEXT_COMM], event);
	priorities_observe(model, prev, field_signed(fields[PREV_PRIO], event));
	priorities_observe(model, next, field_signed(fields[NEXT_PRIO], event));
	switch_tasks(model, cpu, event, prev, next,
		     state_decode(model, binding->detail, prev,
				  field_integer(fields[PREV_STATE], event)));
	cpu->awaits_record = true;
}

static void on_switch_sample(struct model *model, const struct binding *binding,
			     struct cpu_state *cpu, const struct event *event)
{
	struct task *task = tasks_of_event(model, cpu, event);

	(void)binding;
	if (model->has_sched_switch || model->has_switch_records)
		return;
	if (event->period > 1 && event->period <= UINT32_MAX)
		model->doubts.switches_unsampled += (int64_t)event->period - 1;
	switch_tasks(model, cpu, event, task, cpu->stranger, (struct task_state){ 0 });
	cpu->sampled_out = task;
}

static void take_arrival(struct model *model, struct cpu_state *cpu, const struct event *event)
{
	struct task *task = tasks_of_event(model, cpu, event);
	int32_t prev_tid = event->context_switch.other_tid;

	cpu->awaits_record = false;
	if (task == cpu->stranger || (cpu->number < 0 ? task->on_cpu : cpu->switched_in == task))
		return;
	/* The switch has been told already, if under the tids of another namespace. */
	if (prev_tid >= 0 && cpu->switched_in && model->has_sched_switch &&
	    event->time - cpu->switched_at < SHORTEST_ABSENCE)
		return;
	task->signs |= prev_tid < 0 ? SIGN_OWN_RECORDS : 0;
	model->evidence.has_own_records |= prev_tid < 0;
	evidence_surprise(model, cpu, task, cpu->switched_in);
	model->follows_switches |= cpu->number >= 0;
	/* A CPU's first record names the task that has had the CPU so far. */
	if (prev_tid >= 0)
		timeline_switch(model, cpu, tasks_find(model, cpu, prev_tid), task);
	else
		timeline_arrive(model, cpu, task);
	cpu->switched_out = cpu->stranger;
	switch_in(model, cpu, task);
}

static void take_departure(struct model *model, struct cpu_state *cpu, const struct event *event,
			   bool repeats_sample)
{
	const struct event_switch *record = &event->context_switch;

	if (cpu->awaits_record) {
		cpu->awaits_record = false;
		if (event->tid != cpu->switched_out->tid)
			evidence_foreign_tid(model, cpu->switched_out, event);
		return;
	}

	struct task *task = tasks_of_event(model, cpu, event);
	struct task *next = tasks_find(model, cpu, record->other_tid);

	/* A task that is exiting has lost its tid. */
	if (task == cpu->stranger && cpu->switched_in && cpu->number >= 0)
		task = cpu->switched_in;
	if (next->pid < 0 && next->tid > 0)
		next->pid = record->other_pid;
	model->follows_switches |= next != cpu->stranger;
	if (!repeats_sample)
		switch_tasks(model, cpu, event, task, next,
			     (struct task_state){ .letters = record->preempted ? "R" : NULL,
						  .runnable = record->preempted });
}

void switches_take_record(struct model *model, struct cpu_state *cpu, const struct event *event)
{
	/* The very first record may tell of the switch that a sample has just told. */
	bool repeats_sample = !model->has_switch_records && cpu->sampled_out &&
			      cpu->sampled_out->tid == event->tid;

	model->has_switch_records = true;
	if (event->context_switch.out)
		take_departure(model, cpu, event, repeats_sample);
	else
		take_arrival(model, cpu, event);
}

static bool counts_switches(const struct event_type *type)
{
	size_t size = strcspn(type->name, ":/");

	return !type->is_tracepoint && (size == 2 ? !strncmp(type->name, "cs", 2)
						  : !strncmp(type->name, "context-switches", 16));
}

void switches_bind(struct model *model, const struct event_type *type)
{
	static const struct tracked_event sched_switch = {
		"sched:sched_switch",
		on_sched_switch,
		{ [PREV_TID] = "prev_pid",
		  [PREV_PRIO] = "prev_prio",
		  [PREV_STATE] = "prev_state",
		  [NEXT_TID] = "next_pid",
		  [NEXT_PRIO] = "next_prio" },
		.texts = { [PREV_COMM] = "prev_comm", [NEXT_COMM] = "next_comm" },
	};
	struct binding binding = binding_for(&sched_switch, type);

	if (counts_switches(type))
		model_bind(model, type, &(struct binding){ .handle = on_switch_sample });
	if (!event_type_is(type, sched_switch.name) || !binding.fields[PREV_TID] ||
	    !binding.fields[NEXT_TID])
		return;
	binding.detail = state_decoder_create(model, type);
	model_bind(model, type, &binding);
	model->has_sched_switch = model->follows_switches = true;
}
