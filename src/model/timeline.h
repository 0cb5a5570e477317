/* Who holds each CPU, with no overlap and no hole. timeline.c explains the model. */
#pragma once

#include "model/model.h"

/* The task that asked for some kernel work, and when. `task` is NULL if none did. */
struct origin {
	const struct task *task;
	int64_t time;
};

struct run {
	struct run_fact fact; /* `self` grows while it holds a CPU */
	const struct span_rule *rule;
	int64_t expiry;	    /* of an hrtimer, on the trace's clock; else NO_VALUE */
	struct task *owner; /* whose stack it is on, or NULL */
	struct run *below;
	struct origin origin;
	bool left_cpu, self_unknown;
};

/* Does timeline_follow() for every case. */
struct task *timeline_follow_any(struct model *model, struct cpu_state *cpu,
				 const struct event *event);

/* Accounts for the time up to @event, and gives the task that it happened in. */
static inline struct task *timeline_follow(struct model *model, struct cpu_state *cpu,
					   const struct event *event)
{
	struct task *task = cpu->current;

	if (model_wants(model, FACT_TIMELINE) || model_wants(model, FACT_ABSENCE) ||
	    unlikely(!task || task->tid != event->tid || (task->pid < 0 && event->pid > 0) ||
		     cpu->since < cpu->gap_end || event->time < cpu->since))
		return timeline_follow_any(model, cpu, event);
	model->doubts.tids_checked++;
	if (task->top)
		task->top->fact.self += event->time - cpu->since;
	cpu->since = event->time;
	return task;
}

/* Does the same for an exit whose entry is missing, before which the holder is unknown. */
struct task *timeline_follow_blind(struct model *model, struct cpu_state *cpu,
				   const struct event *event);
/* These are for the two below. They deal with the runs under a new one, and above one that ends. */
void timeline_nest(struct task *task, struct run *run);
void timeline_unwind(struct run *run);

/* These follow timeline_follow(), and tell that @run begins inside @task, or that it ends. */
static inline void timeline_enter(struct task *task, struct run *run)
{
	if (task->top)
		timeline_nest(task, run);
	run->below = task->top;
	run->owner = task;
	task->top = run;
}

static inline void timeline_leave(struct run *run)
{
	struct task *task = run->owner;

	if (unlikely(!task))
		return;
	if (unlikely(task->top != run))
		timeline_unwind(run);
	task->top = run->below;
	task->left_source = run->fact.source;
	run->owner = NULL;
}

/* Takes a run that is reported only at its end, which is now. Sets its task and its self time. */
void timeline_insert(struct model *model, struct cpu_state *cpu, struct run_fact *fact);
/* Hands @cpu from @prev to @next. Either may be the CPU's stranger. */
void timeline_switch(struct model *model, struct cpu_state *cpu, struct task *prev,
		     struct task *next);
/* @task gets @cpu, and the trace does not say from whom. */
void timeline_arrive(struct model *model, struct cpu_state *cpu, struct task *task);
/* Ends the stretch of @task if it is on a CPU, so that its priority can change. */
void timeline_catch_up(struct model *model, const struct task *task);
/* From @time, nobody knows who runs until an event says. */
void timeline_lose_track(struct model *model, struct cpu_state *cpu, int64_t time);
void timeline_finish(struct model *model, struct cpu_state *cpu);

/* The context that an event's own flags claim. LEVEL_TASK if it has none. */
static inline enum level level_from_flags(const struct event *event)
{
	const int64_t hardirq_or_nmi = 0x48, softirq = 0x10;
	int64_t flags = field_integer(event->type->common_flags, event);

	return flags & hardirq_or_nmi ? LEVEL_HARDIRQ
	       : flags & softirq      ? LEVEL_SOFTIRQ
				      : LEVEL_TASK;
}

/* Gives the run in which @event happens in @task, or NULL if the trace shows none. */
static inline const struct run *run_of_event(const struct task *task, const struct event *event)
{
	return task->top && task->top->fact.level >= level_from_flags(event) ? task->top : NULL;
}
/* The CPU turns out to be running @task, though no switch said so. */
void timeline_presume(struct model *model, struct cpu_state *cpu, struct task *task);
