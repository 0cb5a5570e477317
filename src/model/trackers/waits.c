/*
 * A task waits from the first event of its wakeup, or from leaving a CPU runnable, until it is
 * switched in. Each task has at most one wait, which is reported when it ends.
 *
 *   time    100             110             150           300              420
 *   event   sched_waking A  sched_wakeup A  switch to A   A is preempted   switch to A
 *   waits   woken 100-150                                 preempted 300-420
 *
 * A wakeup may catch a task that has not left its CPU yet. If the task then leaves to sleep, it
 * waits from that switch; if it stays, there was no wait.
 *
 * A wait has no length if the task may have run unseen in it. That is so across a gap or a missing
 * switch. Where CPUs are unrecorded, it is also so if the task is queued on one of those, if its
 * CPU goes idle without it, or if it is woken again:
 *
 *   time    100              200             900              910
 *   CPU 0   A is preempted   goes idle       sched_waking A   switch to A
 *   waits   from 100, of unknown length      woken 900-910
 */
#include "model/trackers/waits.h"

#include <stdlib.h>

#include "model/timeline.h"
#include "model/trackers/absences.h"
#include "model/trackers/priorities.h"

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

/* Whether some CPU on which @task could have run during its wait was not recorded. */
static bool may_hide(const struct model *model, const struct task *task)
{
	return model->cover->some_cpus || task->wait.time < model->offline_until;
}

/*
 * Gives the time up to which @task has surely waited. A wait of unknown length lasted until the
 * next gap or the trace's end, if the trace would have shown the task getting a CPU before that.
 */
static int64_t waited_until(const struct model *model, const struct task *task, bool is_at_end)
{
	const struct wait_fact *wait = &task->wait;

	if (wait->duration != NO_VALUE)
		return model->now;
	if (task->wait_hidden || may_hide(model, task) || model->cover->lacks_switches ||
	    wait->time < MAX(model->unchained_at, task->accounted))
		return wait->time;
	if (wait->time >= model->any_gap_end)
		return is_at_end ? model->now : wait->time;
	return MIN(gap_after(model, task->earlier_gaps, wait->time), model->now);
}

/* Reports the wait of @task, with or without a length, and forgets it. */
static void close_wait(struct model *model, struct task *task, bool is_at_end)
{
	if (task->wait.time != NO_VALUE && !task->woken_early) {
		model_emit(model, FACT_WAIT, &task->wait);
		if (absences_follows(model, task))
			absences_put_wait(model, task, waited_until(model, task, is_at_end));
	}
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
	task->wait_hidden = false;
	task->queue_cpu = cpu;
	task->queued_at = model->now;
	task->earlier_gaps = gaps_so_far(model);
}

/* A CPU goes idle only with an empty queue, so @task was taken off it: moved, or throttled. */
static bool queue_ran_empty(const struct model *model, const struct task *task)
{
	const struct cpu_state *queue = model_find_cpu(model, task->queue_cpu);
	int64_t surely_queued = task->queued_at + (task->wait_placed ? 0 : LONGEST_PLACEMENT);

	return queue && queue->idled_at >= surely_queued &&
	       model->now - queue->idled_at > SHORTEST_ABSENCE;
}

/*
 * The load balancer takes waiting tasks from busy CPUs, and the event for that happens on the CPU
 * that takes them. So only a task's way back can show that it was away.
 */
static bool may_have_been_pulled(const struct model *model, const struct task *task)
{
	const struct cpu_state *queue = model_find_cpu(model, task->queue_cpu);

	if (!queue || model->now - task->queued_at < SHORTEST_ABSENCE)
		return false;

	bool was_passed_over = queue->switched_at > task->queued_at;
	bool was_busy = was_passed_over || queue->idled_at != queue->switched_at;

	if (task->returns_unseen)
		return was_busy;
	return was_passed_over && !model->has.migrations && (task->roams || task->wait.preempted);
}

/* Checks where the waiting @task can have been before it turns up at CPU @number. */
static void check_queue(struct model *model, struct task *task, int64_t number)
{
	bool is_placement = !task->wait_placed && model->now - task->wait.time <= LONGEST_PLACEMENT;
	bool ran_empty = queue_ran_empty(model, task);

	if (ran_empty && number == task->queue_cpu)
		task->signs |= SIGN_RAN_UNSEEN | SIGN_CAME_UNSEEN;
	if (!is_placement && may_hide(model, task))
		task->wait_hidden |= ran_empty || may_have_been_pulled(model, task) ||
				     !cover_has_cpu(model, task->queue_cpu, task->queued_at);
}

static inline void follow_queue(struct model *model, struct task *task, int64_t number)
{
	if (unlikely(!model->evidence.has_all_cpus || model->offline_until))
		check_queue(model, task, number);
	task->queue_cpu = number;
	task->queued_at = model->now;
}

/*
 * The kernel wakes an irq's thread just after the handler's exit event, while still in the hard
 * irq. Gives that irq if this is such a wakeup, which the name of the thread, irq/N-NAME, confirms.
 */
static const struct source *irq_of_thread(const struct model *model, const struct cpu_state *cpu,
					  const struct task *waker, const struct task *task,
					  enum level level)
{
	if (likely(!waker->left_source || !task_is_called(task, "irq/")))
		return NULL;

	const struct source *source = model->sources.all.items[waker->left_source - 1];
	bool is_prompt = level == LEVEL_HARDIRQ || model->now - cpu->since <= LONGEST_IRQ_TAIL;

	return is_prompt && !strcmp(source->class, "irq") &&
			       source->number == strtol(task->comm + 4, NULL, 10)
		       ? source
		       : NULL;
}

/* A wakeup from an interrupt is the interrupt's doing, not the interrupted task's. */
static void credit_waker(const struct model *model, struct task *task, const struct cpu_state *cpu,
			 const struct task *waker, const struct event *event)
{
	struct wait_fact *wait = &task->wait;
	const struct run *run = run_of_event(waker, event);
	enum level level = level_from_flags(event);
	const struct source *irq = irq_of_thread(model, cpu, waker, task, level);

	wait->waker_task = waker->id;
	wait->waker_cpu = known_or_none(cpu->number);
	if (irq) {
		wait->waker_source = irq->id;
	} else if (run) {
		wait->waker_source = run->fact.source;
		if (run->expiry != NO_VALUE)
			wait->timer_lead = wait->time - run->expiry;
	} else if (level != LEVEL_TASK) {
		wait->waker_source = fixed_source_id(level == LEVEL_HARDIRQ ? SOURCE_SOME_IRQ
									    : SOURCE_SOME_SOFTIRQ);
	} else if (!waker->tid && !event->type->common_flags) {
		/* The idle task wakes nobody, so this was an interrupt that the trace does not
		 * show. */
		wait->waker_source = fixed_source_id(SOURCE_UNKNOWN);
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

/* Waits are followed if they are asked for, and while they may yet show that CPUs are missing. */
static bool follows_waits(const struct model *model, const struct task *task)
{
	return (model_wants(model, FACT_WAIT) || model_wants(model, FACT_SWITCH) ||
		model_wants(model, FACT_MIGRATION) || model_wants(model, FACT_ABSENCE) ||
		model_wants(model, FACT_THROTTLE_SIGN) || !model->evidence.has_all_cpus) &&
	       task->tid > 0 && !task->unrecorded;
}

enum wakeup_event {
	WAKING,	    /* opens a wakeup, on the waker's CPU; it names the task's previous CPU */
	WAKEUP,	    /* closes it, perhaps on the task's new CPU, which it names */
	WAKEUP_NEW, /* is all there is of a new task's first wakeup */
};

/* Takes a wakeup of a task that is waiting already. False if the wakeup begins another wait. */
static bool continue_wait(struct model *model, struct task *task, enum wakeup_event kind,
			  int64_t target)
{
	bool is_another = kind == WAKING || !model->has.sched_waking;

	if (kind == WAKING && task->woken_early)
		return false;
	/* A task that was preempted on its way to sleep is woken in its queue. No other is. */
	if (is_another && !task->woken_early &&
	    (!task->wait.preempted || queue_ran_empty(model, task))) {
		task->signs |= SIGN_RAN_UNSEEN;
		if (may_hide(model, task) || model->cover->lacks_switches)
			return false;
	}
	if (kind != WAKING || task->wait.preempted) {
		follow_queue(model, task, target);
		task->wait_placed = true;
	}
	return true;
}

/* Whether @task is woken by a sched_waking that the trace lacks, so its wait began earlier. */
static bool lacks_waking(struct model *model, const struct task *task, enum wakeup_event kind)
{
	if (kind != WAKEUP || !model->has.sched_waking)
		return false;
	model->evidence.wakeups_unseen += task->switched_out >= model->any_gap_end;
	return may_hide(model, task) ||
	       (model->any_gap_end && task->switched_out < model->any_gap_end);
}

static void on_wakeup(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		      const struct event *event)
{
	enum wakeup_event kind = (enum wakeup_event)binding->variant;
	struct task *waker = tasks_of_event(model, cpu, event);
	struct task *task = subject(model, binding, cpu, event);

	model->has.sched_waking |= kind == WAKING;
	model->has.wakeups |= kind != WAKEUP_NEW;
	if (unlikely(waker != cpu->switched_in) && !model->evidence.foreign_events)
		evidence_surprise(model, cpu, waker, false);
	task->was_woken |= task != waker;
	if (!follows_waits(model, task))
		return;

	int64_t target = field_signed(binding->fields[TO_CPU], event);
	bool running = (task->on_cpu && task->slice.start >= model->any_gap_end) || task == waker;

	if (!model->evidence.has_all_cpus)
		evidence_visit(model, task, target, kind != WAKING);
	if (running && kind != WAKING) {
		close_wait(model, task, false); /* It never slept. */
		return;
	}
	if (task->wait.time >= model->any_gap_end && continue_wait(model, task, kind, target))
		return;
	close_wait(model, task, false);
	if (!running)
		priorities_observe(model, task, field_signed(binding->fields[PRIO], event));
	begin_wait(model, task, target, false);
	task->woken_early = running;
	task->wait_placed = kind != WAKING && model->has.sched_waking;
	task->wait_hidden = lacks_waking(model, task, kind);
	if (!task->wait_hidden)
		credit_waker(model, task, cpu, waker, event);
	if (absences_follows(model, task) && !running) {
		struct wakeup_cause cause = causes_of_wakeup(model, cpu, waker, task, event);

		absences_wake(model, task, event, &cause, kind == WAKING ? target : NO_VALUE,
			      kind == WAKEUP_NEW);
	}
}

void waits_leave_cpu(struct model *model, struct cpu_state *cpu, struct task *task, bool runnable)
{
	if (!follows_waits(model, task))
		return;
	if (task->woken_early && !runnable &&
	    model->now - task->wait.time <= LONGEST_EARLY_WAKEUP) {
		/* It waits from now, unless a new wakeup shows that this one did not hold. */
		if (task->wait.timer_lead != NO_VALUE)
			task->wait.timer_lead += model->now - task->wait.time;
		task->wait.time = task->queued_at = model->now;
		return;
	}
	/* A wait whose switch-in was lost still counts among those that a gap cut short. */
	if (unlikely(task->wait.time != NO_VALUE && task->wait.time < model->any_gap_end) &&
	    !task->woken_early && cpu->switched_in != task)
		model_emit(model, FACT_WAIT, &task->wait);
	/* It was running, so whatever woke it since ended no wait that we saw. */
	task->wait.time = NO_VALUE;
	task->woken_early = false;
	if (runnable)
		begin_wait(model, task, cpu->number, true);
}

/* Whether the trace shows all of the wait that @task ends by getting @cpu. */
static bool is_whole(const struct model *model, const struct cpu_state *cpu,
		     const struct task *task)
{
	/* Missing switches may have included its own, unless they are those of unrecorded tasks. */
	if (task->wait.time < cpu->unchained_at && !model->cover->some_tasks)
		return false;
	return task->wait.time >= model->any_gap_end && !task->wait_hidden &&
	       !(task->woken_early && task->on_cpu);
}

void waits_end(struct model *model, struct cpu_state *cpu, struct task *task)
{
	if (task->wait.time == NO_VALUE) {
		if (unlikely(!model->evidence.has_all_cpus) && model->has.wakeups && task->tid) {
			model->evidence.wakeups_unseen += task->switched_out >= model->any_gap_end;
			task->signs |= SIGN_CAME_UNSEEN;
		}
		return;
	}
	if (task->queue_cpu != cpu->number)
		task->signs |= SIGN_CAME_UNSEEN;
	follow_queue(model, task, cpu->number);
	if (is_whole(model, cpu, task)) {
		task->wait.duration = model->now - task->wait.time;
		task->wait.cpu = known_or_none(cpu->number);
		task->wait.prio = task->prio;
		task->slice.delay = task->wait.duration;
		task->slice.waker_source = task->wait.waker_source;
		task->slice.waker_task = task->wait.waker_task;
		task->woken_early = false;
	}
	close_wait(model, task, false);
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
			     task->wait.waker_task == mover->id && model->has.sched_waking &&
			     event->time - task->wait.time <= LONGEST_PLACEMENT,
	};

	model->has.migrations = true;
	if (!model->evidence.has_all_cpus && task->tid > 0) {
		evidence_visit(model, task, fact.from_cpu, false);
		evidence_visit(model, task, fact.to_cpu, true);
	}
	if (task->wait.time != NO_VALUE) {
		follow_queue(model, task, fact.from_cpu);
		follow_queue(model, task, fact.to_cpu);
		if (absences_follows(model, task) && !fact.at_wakeup)
			absences_move(model, task, fact.from_cpu);
	}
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

#define WAKEUP_FIELDS                                                                              \
	{ [TID] = "pid", [PRIO] = "prio", [TO_CPU] = "target_cpu" },                               \
	{                                                                                          \
		[COMM] = "comm"                                                                    \
	}

const struct tracked_event waits_events[] = {
	{ "sched:sched_waking", on_wakeup, WAKEUP_FIELDS, WAKING },
	{ "sched:sched_wakeup", on_wakeup, WAKEUP_FIELDS, WAKEUP },
	{ "sched:sched_wakeup_new", on_wakeup, WAKEUP_FIELDS, WAKEUP_NEW },
	{ "sched:sched_migrate_task",
	  on_migration,
	  { [TID] = "pid", [FROM_CPU] = "orig_cpu", [TO_CPU] = "dest_cpu" },
	  .texts[COMM] = "comm" },
	{ "sched:sched_stat_runtime",
	  on_charge,
	  { [TID] = "pid", [RUNTIME] = "runtime" },
	  .texts[COMM] = "comm" },
	{ 0 },
};

void waits_finish(struct model *model)
{
	FOR_EACH_TASK(task, &model->tasks) {
		if (task->wait.time >= model->any_gap_end && queue_ran_empty(model, task))
			task->signs |= SIGN_RAN_UNSEEN;
		/* Switch records lose the tid of an exiting task, and so miss its last stay. */
		if (task->exit_time != NO_VALUE && !model->has_sched_switch)
			task->wait.time = NO_VALUE;
		close_wait(model, task, true);
	}
}
