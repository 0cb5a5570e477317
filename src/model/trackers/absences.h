/* The times in which a task holds no CPU, each with its state. absences.c explains the model. */
#pragma once

#include "model/trackers/causes.h"
#include "model/trackers/prev_state.h"

/* The other functions may be called only if this is true. */
static inline bool absences_follows(const struct model *model, const struct task *task)
{
	return unlikely(model_wants(model, FACT_ABSENCE)) && task->tid > 0;
}

/* The timeline has a stretch of @task from @start to @end. */
void absences_skip(struct model *model, struct task *task, int64_t start, int64_t end);
/* @task has a CPU from @time, so whatever it was doing before has ended. */
void absences_end(struct model *model, struct task *task, int64_t time);
/* @task leaves its CPU by the switch @event. */
void absences_leave_cpu(struct model *model, struct task *task, const struct event *event,
			struct task_state state);

/* @event wakes @task, and @left_cpu is where it says that the task last ran, or NO_VALUE. */
void absences_wake(struct model *model, struct task *task, const struct event *event,
		   const struct wakeup_cause *cause, int64_t left_cpu, bool is_new);
/* The waiting @task is taken off the queue of @from_cpu. */
void absences_move(struct model *model, struct task *task, int64_t from_cpu);
/* The trace shows the wait of @task from its start to @end. */
void absences_put_wait(struct model *model, struct task *task, int64_t end);

/* Accounts for the rest of each task's life. Call it after the timeline and the waits. */
void absences_finish(struct model *model);
