#include "model/trackers/switches.h"

#include "model/stacks.h"
#include "model/timeline.h"
#include "model/trackers/prev_state.h"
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

static void switch_in(struct model *model, struct cpu_state *cpu, struct task *task)
{
	bool left_last = !task->on_cpu && task->switched_out != NO_VALUE &&
			 task->switched_out >= (task->tid ? model->any_gap_end : cpu->gap_end);

	task->slice = unknown_slice;
	task->slice.start = model->now;
	task->slice.wait = left_last ? model->now - task->switched_out : NO_VALUE;
	task->slice.migrated =
		task->last_cpu < 0 || cpu->number < 0 ? NO_VALUE : task->last_cpu != cpu->number;
	waits_end(model, cpu, task);
	cpu->slice = task->slice;
	task->last_cpu = cpu->number;
	task->on_cpu = task->has_run = true;
	cpu->switched_in = task;
}

/* @next is the CPU's stranger if the source does not name it. */
static void switch_tasks(struct model *model, struct cpu_state *cpu, const struct event *event,
			 struct task *prev, struct task *next, struct task_state state)
{
	bool left_already = prev == cpu->departed;

	if (model_wants(model, FACT_SWITCH))
		put_switch(model, cpu, event, prev, next, state);
	if (unlikely(cpu->switched_in != prev) && cpu->switched_in && cpu->number >= 0)
		model->doubts.switches_unchained++;
	if (next != cpu->stranger)
		timeline_switch(model, cpu, prev, next);

	if (likely(!left_already)) {
		prev->on_cpu = false;
		prev->switched_out = model->now;
		prev->last_cpu = cpu->number;
		waits_leave_cpu(model, cpu, prev, state.runnable);
	}
	prev->has_run = true;
	prev->dead = state.dead && prev->tid > 0;
	cpu->switched_in = NULL;
	if (next != cpu->stranger)
		switch_in(model, cpu, next);
}

static void on_sched_switch(struct model *model, const struct binding *binding,
			    struct cpu_state *cpu, const struct event *event)
{
	const struct field *const *fields = binding->fields;
	int64_t prev_tid = field_integer(fields[PREV_TID], event);
	struct task *prev = prev_tid == event->tid ? tasks_of_event(model, cpu, event)
						   : tasks_find(model, cpu, prev_tid);
	struct task *next = tasks_find_living(model, cpu, field_integer(fields[NEXT_TID], event));

	tasks_name(model, prev, fields[PREV_COMM], event);
	tasks_name(model, next, fields[NEXT_COMM], event);
	if (prev != cpu->stranger)
		prev->prio = field_signed(fields[PREV_PRIO], event);
	if (next != cpu->stranger)
		next->prio = field_signed(fields[NEXT_PRIO], event);
	switch_tasks(
		model, cpu, event, prev, next,
		state_decode(model, binding->detail, field_integer(fields[PREV_STATE], event)));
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

void switches_take_record(struct model *model, struct cpu_state *cpu, const struct event *event)
{
	const struct event_switch *record = &event->context_switch;

	if (model->has_sched_switch)
		return;

	struct task *task = tasks_of_event(model, cpu, event);
	/* The very first record may tell of the switch that a sample has just told. */
	bool repeats_sample = !model->has_switch_records && cpu->sampled_out == task;

	/* A task that is exiting has lost its tid. */
	if (task == cpu->stranger && record->out && cpu->switched_in && cpu->number >= 0)
		task = cpu->switched_in;
	model->has_switch_records = true;
	if (!record->out) {
		if (cpu->switched_in != task && task != cpu->stranger)
			switch_in(model, cpu, task);
		return;
	}

	struct task *next = tasks_find(model, cpu, record->other_tid);

	if (next->pid < 0 && next->tid > 0)
		next->pid = record->other_pid;
	model->follows_switches |= next != cpu->stranger;
	if (!repeats_sample)
		switch_tasks(model, cpu, event, task, next,
			     (struct task_state){ record->preempted ? "R" : NULL, record->preempted,
						  false });
}

static bool is_sched_switch(const struct event_type *type)
{
	return event_type_is(type, "sched:sched_switch");
}

void switches_start(struct model *model)
{
	const struct type_table *type_table = &model->trace->type_table;

	for (size_t i = 0; i < type_table->types.count; i++)
		if (type_table->types.items[i]->recorded &&
		    is_sched_switch(type_table->types.items[i]))
			model->has_sched_switch = true;
}

static bool counts_switches(const struct event_type *type)
{
	size_t size = strcspn(type->name, ":/");

	return !type->is_tracepoint && (size == 2 ? !strncmp(type->name, "cs", 2)
						  : !strncmp(type->name, "context-switches", 16));
}

void switches_bind(struct model *model, const struct event_type *type, struct binding *binding)
{
	static const char *const names[] = {
		"prev_pid", "prev_comm", "prev_prio", "prev_state",
		"next_pid", "next_comm", "next_prio",
	};

	if (counts_switches(type))
		binding->handle = on_switch_sample;
	if (!is_sched_switch(type))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		binding->fields[i] = event_type_field(
			type, names[i],
			i == PREV_COMM || i == NEXT_COMM ? FIELD_TEXT : FIELD_INTEGER);
	if (!binding->fields[PREV_TID] || !binding->fields[NEXT_TID] ||
	    !(binding->detail = model_alloc(model, sizeof(struct state_decoder))))
		return;
	state_decoder_init(binding->detail, type, model->trace->info.kernel);
	binding->handle = on_sched_switch;
	model->has_sched_switch = model->follows_switches = true;
}
