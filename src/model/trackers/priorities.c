/*
 * A task that holds a lock inherits the priority of a more urgent task that waits for it.
 * sched_pi_setprio tells of each such change, and the timeline starts a new stretch there.
 *
 *   time       100              130                  180                  200
 *   event      switch to A 120  pi_setprio 120 > 9   pi_setprio 9 > 120   switch from A
 *   stretches  A at 120         A at 9               A at 120
 *   boosts                      130-180, from 120
 *
 * Any other change shows only at the task's next switch. The stretch in which it fell gets the more
 * urgent of the two priorities, since a task that loses urgency is soon preempted.
 */
#include "model/trackers/priorities.h"

#include "model/timeline.h"

enum {
	TID,
	COMM,
	OLD_PRIO,
	NEW_PRIO
};

/* Reports the boost of @task, if it has one, and gives its own priority or else NO_VALUE. */
static int64_t end_boost(struct model *model, struct task *task)
{
	struct boost_fact fact = {
		task->boosted_at, model->now - task->boosted_at, task->id, task->prio,
		task->own_prio,
	};

	task->own_prio = NO_VALUE;
	/* A gap may hide the end of this boost, and the start of another. */
	if (fact.own_prio == NO_VALUE || fact.time < model->any_gap_end)
		return NO_VALUE;
	model_emit(model, FACT_BOOST, &fact);
	return fact.own_prio;
}

void priorities_change(struct model *model, struct task *task, int64_t prio)
{
	if (task->tid < 0 || prio == NO_VALUE)
		return;
	if (task->tid && task->prio != NO_VALUE && prio > task->prio && task->holder &&
	    !task->holder->presumed)
		timeline_catch_up(model, task);
	end_boost(model, task);
	task->prio = prio;
}

static void on_inheritance(struct model *model, const struct binding *binding,
			   struct cpu_state *cpu, const struct event *event)
{
	struct task *task = tasks_find(model, cpu, field_integer(binding->fields[TID], event));
	int64_t old_prio = field_signed(binding->fields[OLD_PRIO], event);
	int64_t new_prio = field_signed(binding->fields[NEW_PRIO], event);

	timeline_follow(model, cpu, event);
	tasks_name(model, task, binding->fields[COMM], event);
	if (task->tid <= 0 || old_prio == NO_VALUE || new_prio == NO_VALUE)
		return;
	task->prio = old_prio;
	timeline_catch_up(model, task);

	int64_t own_prio = MAX(end_boost(model, task), old_prio);

	task->prio = new_prio;
	if (new_prio < own_prio) {
		task->own_prio = own_prio;
		task->boosted_at = model->now;
	}
}

const struct tracked_event priorities_events[] = {
	{ "sched:sched_pi_setprio",
	  on_inheritance,
	  { [TID] = "pid", [OLD_PRIO] = "oldprio", [NEW_PRIO] = "newprio" },
	  .texts[COMM] = "comm" },
	{ 0 },
};

void priorities_finish(struct model *model)
{
	FOR_EACH_TASK(task, &model->tasks)
		end_boost(model, task);
}
