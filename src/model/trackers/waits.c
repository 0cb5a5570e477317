#include "model/trackers/waits.h"

#include "model/timeline.h"

/* A waker that catches a task going to sleep holds on until it is off the CPU, which is soon. */
#define LONGEST_EARLY_WAKEUP 1000000
/* A waker chooses the CPU at once. If it moves the task later, it is balancing the load. */
#define LONGEST_PLACEMENT 100000

enum {
	TID,
	COMM,
	PRIO,
	FROM_CPU,
	TO_CPU,
	RUNTIME
};

static void put_unfinished(struct model *model, struct task *task)
{
	if (task->wait.time != NO_VALUE && !task->woken_early)
		model_emit(model, FACT_WAIT, &task->wait);
	task->wait.time = NO_VALUE;
	task->woken_early = false;
}

static void begin_wait(struct model *model, struct task *task, int64_t cpu, bool preempted)
{
	task->wait = (struct wait_fact){
		.time = model->now,
		.duration = NO_VALUE,
		.cpu = known_or_none(cpu),
		.task = task->id,
		.prio = task->prio,
		.preempted = preempted,
		.waker_source = NO_VALUE,
		.waker_task = NO_VALUE,
		.waker_cpu = NO_VALUE,
		.timer_lead = NO_VALUE,
	};
	task->wait_placed = preempted;
}

/* A wakeup from an interrupt is the interrupt's doing, not the interrupted task's. */
static void credit_waker(struct wait_fact *wait, struct cpu_state *cpu, const struct task *waker,
			 const struct event *event)
{
	const struct run *run = waker->top;
	enum level level = level_from_flags(event);

	wait->waker_task = waker->id;
	wait->waker_cpu = known_or_none(cpu->number);
	if (run && run->fact.level >= level) {
		wait->waker_source = run->fact.source;
		if (run->expiry != NO_VALUE)
			wait->timer_lead = wait->time - run->expiry;
	} else if (level != LEVEL_TASK) {
		wait->waker_source = fixed_source_id(level == LEVEL_HARDIRQ ? SOURCE_SOME_IRQ
									    : SOURCE_SOME_SOFTIRQ);
	}
}

static struct task *subject(struct model *model, const struct binding *binding,
			    struct cpu_state *cpu, const struct event *event)
{
	struct task *task =
		tasks_find_living(model, cpu, field_integer(binding->fields[TID], event));

	tasks_name(model, task, binding->fields[COMM], event);
	return task;
}

static bool wants_waits(const struct model *model)
{
	return model_wants(model, FACT_WAIT) || model_wants(model, FACT_SWITCH) ||
	       model_wants(model, FACT_MIGRATION);
}

/* sched_waking opens a wakeup and sched_wakeup closes it. Either may be all that is recorded. */
static void wake(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		 const struct event *event, bool opens)
{
	struct task *waker = tasks_of_event(model, cpu, event);
	struct task *task = subject(model, binding, cpu, event);

	if (task->tid <= 0 || !wants_waits(model))
		return;

	bool running = (task->on_cpu && task->slice.start >= model->any_gap_end) || task == waker;

	if (running && !opens) {
		put_unfinished(model, task); /* it never slept */
		return;
	}
	if (task->wait.time >= model->any_gap_end && !(task->woken_early && opens)) {
		task->wait_placed |= !opens;
		return;
	}
	put_unfinished(model, task);
	if (field_is_present(binding->fields[PRIO], event))
		task->prio = field_signed(binding->fields[PRIO], event);
	begin_wait(model, task, field_signed(binding->fields[TO_CPU], event), false);
	credit_waker(&task->wait, cpu, waker, event);
	task->woken_early = running;
}

static void on_waking(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		      const struct event *event)
{
	wake(model, binding, cpu, event, true);
}

static void on_wakeup(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		      const struct event *event)
{
	wake(model, binding, cpu, event, false);
}

void waits_leave_cpu(struct model *model, struct cpu_state *cpu, struct task *task, bool runnable)
{
	if (task->tid <= 0 || !wants_waits(model))
		return;
	if (task->woken_early && !runnable &&
	    model->now - task->wait.time <= LONGEST_EARLY_WAKEUP) {
		/* It waits from now, unless a new wakeup shows that this one did not hold. */
		if (task->wait.timer_lead != NO_VALUE)
			task->wait.timer_lead += model->now - task->wait.time;
		task->wait.time = model->now;
		return;
	}
	/* It was running, so whatever woke it since ended no wait that we saw. */
	task->wait.time = NO_VALUE;
	task->woken_early = false;
	if (runnable)
		begin_wait(model, task, cpu->number, true);
}

void waits_end(struct model *model, struct cpu_state *cpu, struct task *task)
{
	if (task->wait.time == NO_VALUE)
		return;
	if (task->wait.time >= model->any_gap_end && !(task->woken_early && task->on_cpu)) {
		task->wait.duration = model->now - task->wait.time;
		task->wait.cpu = known_or_none(cpu->number);
		task->wait.prio = task->prio;
		task->slice.delay = task->wait.duration;
		task->slice.waker_source = task->wait.waker_source;
		task->slice.waker_task = task->wait.waker_task;
		task->woken_early = false;
	}
	put_unfinished(model, task);
}

static void on_migration(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			 const struct event *event)
{
	struct task *mover = tasks_of_event(model, cpu, event);
	struct task *task = subject(model, binding, cpu, event);
	struct migration_fact fact = {
		.time = event->time,
		.task = task->id,
		.from_cpu = field_signed(binding->fields[FROM_CPU], event),
		.to_cpu = field_signed(binding->fields[TO_CPU], event),
		.at_wakeup = task->wait.time != NO_VALUE && !task->wait_placed &&
			     task->wait.waker_task == mover->id && model->has_sched_waking &&
			     event->time - task->wait.time <= LONGEST_PLACEMENT,
	};

	task->wait_placed = true;
	model_emit(model, FACT_MIGRATION, &fact);
}

static void on_charge(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		      const struct event *event)
{
	struct task *task = tasks_find(model, cpu, field_integer(binding->fields[TID], event));
	struct charge_fact fact = { event->time, known_or_none(cpu->number), task->id,
				    field_integer(binding->fields[RUNTIME], event) };

	tasks_of_event(model, cpu, event);
	tasks_name(model, task, binding->fields[COMM], event);
	if (fact.runtime >= 0)
		model_emit(model, FACT_CHARGE, &fact);
}

void waits_bind(struct model *model, const struct event_type *type, struct binding *binding)
{
	if (event_type_is(type, "sched:sched_waking"))
		binding->handle = on_waking;
	else if (event_type_is(type, "sched:sched_wakeup") ||
		 event_type_is(type, "sched:sched_wakeup_new"))
		binding->handle = on_wakeup;
	else if (event_type_is(type, "sched:sched_migrate_task"))
		binding->handle = on_migration;
	else if (event_type_is(type, "sched:sched_stat_runtime"))
		binding->handle = on_charge;
	else
		return;
	model->has_sched_waking |= binding->handle == on_waking;
	binding->fields[TID] = event_type_field(type, "pid", FIELD_INTEGER);
	binding->fields[COMM] = event_type_field(type, "comm", FIELD_TEXT);
	binding->fields[PRIO] = event_type_field(type, "prio", FIELD_INTEGER);
	binding->fields[RUNTIME] = event_type_field(type, "runtime", FIELD_INTEGER);
	binding->fields[FROM_CPU] = event_type_field(type, "orig_cpu", FIELD_INTEGER);
	binding->fields[TO_CPU] = event_type_field(
		type, binding->handle == on_migration ? "dest_cpu" : "target_cpu", FIELD_INTEGER);
}

void waits_finish(struct model *model)
{
	for (size_t i = 0; i < model->tasks.all.count; i++)
		put_unfinished(model, model->tasks.all.items[i]);
}
