/*
 * A wakeup happens in a task or in kernel work, and that work may have been asked for by a task,
 * its origin. A raise passes the origin of its own context on to the run that it asks for.
 *
 *   time    100               110          120               130     200          210
 *   event   A raises NET_RX   softirq in   queues a work     out     work begins  wakes B
 *   origin  A at 100          A at 100     A at 100                  A at 100     A at 100
 *
 * Hard irqs and timers have no origin, since the task that they interrupt has no part in them. Nor
 * has the work that they ask for.
 */
#include "model/trackers/causes.h"

static bool is_of_class(const struct model *model, const struct run *run, const char *class)
{
	return !strcmp(model->sources.all.items[run->fact.source - 1]->class, class);
}

/* A tasklet has no raise of its own, and goes by that of the softirq that it is inside. */
static struct origin origin_of_run(const struct model *model, const struct run *run)
{
	return run->below && is_of_class(model, run, "tasklet") ? run->below->origin : run->origin;
}

struct origin causes_origin(const struct model *model, const struct task *task,
			    const struct event *event)
{
	const struct run *run = run_of_event(task, event);

	if (run && run->fact.level != LEVEL_TASK)
		return origin_of_run(model, run);
	if (level_from_flags(event) != LEVEL_TASK || task->tid <= 0)
		return (struct origin){ 0 };
	return (struct origin){ task, model->now };
}

/* Whether @task does the work of @level as its own job, and is not merely interrupted by it. */
static bool is_at_work(const struct task *task, int64_t level, struct origin origin)
{
	if (task->tid <= 0 || level == LEVEL_HARDIRQ)
		return false;
	return level == LEVEL_TASK || task == origin.task || task_is_called(task, "ksoftirqd/") ||
	       task_is_called(task, "ktimers/");
}

struct wakeup_cause causes_of_wakeup(const struct model *model, const struct cpu_state *cpu,
				     const struct task *waker, const struct task *task,
				     const struct event *event)
{
	const struct run *run = run_of_event(waker, event);
	struct wakeup_cause cause = { .source = task->wait.waker_source, .waker = NO_VALUE };

	(void)cpu;
	if (task->wait_hidden || (cause.source == NO_VALUE && waker->tid <= 0))
		cause.source = fixed_source_id(SOURCE_UNKNOWN);
	if (cause.source == NO_VALUE)
		cause.origin = (struct origin){ waker, model->now };
	else if (run && run->fact.source == cause.source)
		cause.origin = origin_of_run(model, run);
	else
		return cause;
	if (is_at_work(waker, run ? run->fact.level : LEVEL_TASK, cause.origin))
		cause.waker = waker->id;
	/* A task that waits for its own work item waits for the work, and not for itself. */
	if (cause.origin.task == task)
		cause.origin.task = NULL;
	return cause;
}
