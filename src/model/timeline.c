/*
 * The timeline gives each moment of a CPU to exactly one holder. The holders form a stack: the task
 * is at the bottom, and above it are the runs that it is inside or that interrupted it.
 *
 *   time       100           130          150      160       200
 *   event      switch to A   softirq in   irq in   irq out   softirq out
 *   stretches  A 100-130     softirq      irq      softirq
 *                            130-150      150-160  160-200
 *
 * The stack belongs to the task, so a run that sleeps or is preempted leaves the CPU with it. A
 * stretch is written when its holder loses the top, so stretches come in the order of their ends.
 *
 * The holder is unknown in a gap, while an unrecorded task has the CPU, and before an event that
 * shows a switch to be missing. Such an event also names the task, which is then presumed to run.
 */
#include "model/timeline.h"

#include "model/trackers/absences.h"

static inline void put_stretch(struct model *model, struct cpu_state *cpu, int64_t end,
			       int64_t source, struct task *task, int64_t level)
{
	struct timeline_fact fact = {
		cpu->since, end - cpu->since, cpu->number, source, task->id, level, task->prio,
	};

	if (cpu->number >= 0)
		model_emit(model, FACT_TIMELINE, &fact);
	if (absences_follows(model, task) && cpu->number >= 0)
		absences_skip(model, task, cpu->since, end);
	cpu->since = end;
}

static void advance_unknown(struct model *model, struct cpu_state *cpu, int64_t time)
{
	if (cpu->since == NO_VALUE || time <= cpu->since)
		return;
	for (struct run *run = cpu->current ? cpu->current->top : NULL; run; run = run->below)
		run->self_unknown = true;
	put_stretch(model, cpu, time, fixed_source_id(SOURCE_UNKNOWN), cpu->stranger, NO_VALUE);
}

static void advance(struct model *model, struct cpu_state *cpu, int64_t time)
{
	if (unlikely(cpu->since < cpu->gap_end))
		advance_unknown(model, cpu, MIN(time, cpu->gap_end));
	if (time <= cpu->since)
		return;

	struct task *task = cpu->current;
	struct run *run = task->top;

	if (run)
		run->fact.self += time - cpu->since;
	if (!model_wants(model, FACT_TIMELINE) && !model_wants(model, FACT_ABSENCE)) {
		cpu->since = time;
	} else if (run) {
		put_stretch(model, cpu, time, run->fact.source, task, run->fact.level);
	} else if (unlikely(task->unrecorded)) {
		advance_unknown(model, cpu, time);
	} else {
		enum fixed_source source = cpu->presumed ? SOURCE_PRESUMED_TASK : SOURCE_TASK;

		put_stretch(model, cpu, time, fixed_source_id(source) + (task == cpu->idle), task,
			    LEVEL_TASK);
	}
}

/* Takes the innermost run off its task's stack before its exit. */
static void abandon_top(struct task *task)
{
	struct run *run = task->top;

	task->top = run->below;
	run->owner = NULL;
	run->self_unknown = run->left_cpu = true;
}

static void vacate(struct cpu_state *cpu)
{
	struct task *task = cpu->current;

	cpu->current = cpu->stranger;
	if (!task)
		return;
	task->holder = NULL;
	task->left_source = 0;
	/* No task leaves a CPU inside a hard irq, so that one's exit is missing. */
	while (task->top && (task->top->fact.level == LEVEL_HARDIRQ || task == cpu->stranger))
		abandon_top(task);
	for (struct run *run = task->top; run; run = run->below)
		run->left_cpu = true;
}

/*
 * The current task of @cpu turns up elsewhere. Where no switch has gone missing so far, the clocks
 * are coarse or a little apart, and its switch-out is about to follow.
 */
static void depart(struct model *model, struct cpu_state *cpu, bool by_switch)
{
	if (by_switch && !cpu->presumed && !model->doubts.switches_unchained &&
	    !model->cover->lacks_switches) {
		advance(model, cpu, model->now);
		cpu->departed = cpu->current;
	} else {
		advance_unknown(model, cpu, model->now);
	}
	vacate(cpu);
}

/* The innermost run of @task may have ended inside a gap, or on a CPU that was not recorded. */
static bool may_have_ended(const struct model *model, const struct cpu_state *cpu,
			   const struct task *task)
{
	const struct run *run = task->top;

	if (run->rule->scope != SCOPE_TASK)
		return run->fact.time < cpu->gap_end;
	return run->fact.time < model->any_gap_end || task->roams;
}

static void occupy(struct model *model, struct cpu_state *cpu, struct task *task, bool presumed)
{
	if (unlikely(task->holder))
		depart(model, task->holder, !presumed);
	cpu->departed = NULL;
	while (task->top && may_have_ended(model, cpu, task))
		abandon_top(task);
	task->holder = cpu;
	cpu->current = task;
	cpu->presumed = presumed;
}

void timeline_presume(struct model *model, struct cpu_state *cpu, struct task *task)
{
	/* A CPU's first task has run since the trace began, unless it is seen to come later. */
	bool came_later = task->fork_time != NO_VALUE || task->has_run || task->was_woken;

	if (cpu->current || came_later || model->cover->lacks_switches) {
		advance_unknown(model, cpu, model->now);
		cpu->contradictions++;
	}
	vacate(cpu);
	task->has_run = true;
	occupy(model, cpu, task, true);
	if (absences_follows(model, task))
		absences_end(model, task, cpu->since);
}

/* An exiting task has no tid. Only the switches, or a run that it is inside, then tell who it is.
 */
static bool is_known_without_tid(const struct model *model, const struct cpu_state *cpu)
{
	return cpu->current && (model->follows_switches || cpu->current->top);
}

static inline struct task *identify(struct model *model, struct cpu_state *cpu,
				    const struct event *event)
{
	struct task *task = tasks_of_event(model, cpu, event);

	model->doubts.tids_checked++;
	if (unlikely(task != cpu->current) && task != cpu->departed &&
	    (event->tid >= 0 || !is_known_without_tid(model, cpu)))
		timeline_presume(model, cpu, task);
	return cpu->current;
}

struct task *timeline_follow_any(struct model *model, struct cpu_state *cpu,
				 const struct event *event)
{
	struct task *task = identify(model, cpu, event);

	advance(model, cpu, event->time);
	return task;
}

struct task *timeline_follow_blind(struct model *model, struct cpu_state *cpu,
				   const struct event *event)
{
	struct task *task = identify(model, cpu, event);

	advance_unknown(model, cpu, event->time);
	return task;
}

void timeline_nest(struct task *task, struct run *run)
{
	/* Only hard irqs nest in their own kind. */
	if (task->top->rule == run->rule && run->fact.level != LEVEL_HARDIRQ)
		abandon_top(task);
	/*
	 * A run has the context of what it is inside, but only an hrtimer can be inside a hard irq.
	 * Older Arm kernels run softirqs before ipi_exit, although the hard irq is over by then.
	 */
	if (task->top)
		run->fact.level =
			MAX(run->fact.level, run->rule->raise_rule == RAISE_EXPIRY
						     ? task->top->fact.level
						     : MIN(task->top->fact.level, LEVEL_SOFTIRQ));
}

void timeline_unwind(struct run *run)
{
	while (run->owner->top != run)
		abandon_top(run->owner);
	run->self_unknown = true;
}

void timeline_insert(struct model *model, struct cpu_state *cpu, struct run_fact *fact)
{
	struct task *task = cpu->current ? cpu->current : cpu->stranger;

	if (cpu->current)
		advance(model, cpu, fact->time);
	else
		advance_unknown(model, cpu, fact->time);
	fact->task = task->id;
	fact->self = model->now - cpu->since;
	if (fact->self > 0)
		put_stretch(model, cpu, model->now, fact->source, task, fact->level);
}

void timeline_switch(struct model *model, struct cpu_state *cpu, struct task *prev,
		     struct task *next)
{
	if (unlikely(cpu->contradictions) && prev == cpu->switched_in)
		model->doubts.tids_contradicted += cpu->contradictions;
	if (unlikely(prev != cpu->current) && prev != cpu->departed)
		timeline_presume(model, cpu, prev);
	advance(model, cpu, model->now);
	vacate(cpu);
	occupy(model, cpu, next, false);
	cpu->contradictions = 0;
}

void timeline_arrive(struct model *model, struct cpu_state *cpu, struct task *task)
{
	advance_unknown(model, cpu, model->now);
	vacate(cpu);
	occupy(model, cpu, task, false);
}

void timeline_catch_up(struct model *model, const struct task *task)
{
	if (task->holder)
		advance(model, task->holder, model->now);
}

void timeline_lose_track(struct model *model, struct cpu_state *cpu, int64_t time)
{
	if (cpu->current && cpu->since != NO_VALUE)
		advance(model, cpu, time);
	while (cpu->current && cpu->current->top)
		abandon_top(cpu->current);
	cpu->departed = NULL;
	vacate(cpu);
}

void timeline_finish(struct model *model, struct cpu_state *cpu)
{
	if (model->first_time == NO_VALUE)
		return;
	if (cpu->since == NO_VALUE)
		cpu->since = model->first_time;

	const struct run *run = cpu->current ? cpu->current->top : NULL;

	/* An interrupt with no exit means that this CPU's recording stopped first. */
	bool stopped_early = run && run->fact.level != LEVEL_TASK;
	/* A recording of some tasks still has every switch away from those. */
	bool may_have_left = model->cover->lacks_switches && !model->cover->some_tasks;

	if (!cpu->current || stopped_early || may_have_left)
		advance_unknown(model, cpu, model->now);
	else
		advance(model, cpu, model->now);
}
