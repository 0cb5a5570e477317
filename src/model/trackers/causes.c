/*
 * A wakeup happens in a task or in kernel work, and that work may have been asked for by a task,
 * its origin. A raise passes the origin of its own context on to the run that it asks for.
 *
 *   time    100               110          120               130     200          210
 *   event   A raises NET_RX   softirq in   queues a work     out     work begins  wakes B
 *   origin  A at 100          A at 100     A at 100                  A at 100     A at 100
 *
 * Hard irqs and timers have no origin, since the task that they interrupt has no part in them. Nor
 * has the work that they ask for. A wakeup in a run that has completed a block request is due to
 * the device, whoever asked for that run.
 */
#include "model/trackers/causes.h"

#include "model/classes/block/requests.h"

/* Where the trace does not show when an interrupt began, it is taken to be no older than this. */
#define LONGEST_UNSEEN_RUN 1000000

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

static bool serves_softirqs(const struct task *task)
{
	return task_is_called(task, "ksoftirqd/") || task_is_called(task, "ktimers/");
}

/*
 * The kernel wakes a thread for the softirqs that an interrupt has raised after that interrupt's
 * exit event, and with the flags of the interrupted task.
 */
static int64_t source_in_tail(const struct model *model, const struct cpu_state *cpu,
			      const struct task *waker)
{
	return waker->left_source && model->now - cpu->since <= LONGEST_IRQ_TAIL
		       ? waker->left_source
		       : fixed_source_id(SOURCE_UNKNOWN);
}

/* Whether @task does the work of @level as its own job, and is not merely interrupted by it. */
static bool is_at_work(const struct task *task, int64_t level, struct origin origin)
{
	if (task->tid <= 0 || level == LEVEL_HARDIRQ)
		return false;
	return level == LEVEL_TASK || task == origin.task || serves_softirqs(task);
}

/* Gives the block request that the run in which @event happens has completed, or NULL. */
static const struct block_completion *completion_before(const struct model *model,
							const struct cpu_state *cpu,
							const struct task *waker,
							const struct event *event)
{
	const struct block_completion *done = block_last_completion(model, cpu);
	const struct run *run = run_of_event(waker, event);

	if (!done || done->task != waker || done->level != level_from_flags(event) ||
	    done->time < cpu->gap_end)
		return NULL;
	if (run && (is_of_class(model, run, "timer") || is_of_class(model, run, "hrtimer")))
		return NULL;
	if (run)
		return done->time >= run->fact.time ? done : NULL;
	/* An irq's thread sleeps between two interrupts, though it may be preempted in one. */
	if (done->level == LEVEL_TASK)
		return task_is_called(waker, "irq/") && done->time >= waker->woken_at ? done : NULL;
	return done->time >= MAX(cpu->switched_at, model->now - LONGEST_UNSEEN_RUN) ? done : NULL;
}

struct wakeup_cause causes_of_wakeup(const struct model *model, const struct cpu_state *cpu,
				     const struct task *waker, const struct task *task,
				     const struct event *event)
{
	const struct run *run = run_of_event(waker, event);
	const struct block_completion *done = completion_before(model, cpu, waker, event);
	struct wakeup_cause cause = { .source = task->wait.waker_source, .waker = NO_VALUE };

	if (cause.source == NO_VALUE && serves_softirqs(task) && cpu->raised_for != waker) {
		cause.source = source_in_tail(model, cpu, waker);
		return cause;
	}
	if (task->wait_hidden || (cause.source == NO_VALUE && waker->tid <= 0)) {
		cause.source = fixed_source_id(SOURCE_UNKNOWN);
		return cause;
	}

	bool is_in_run = run && run->fact.source == cause.source;

	if (is_in_run || cause.source == NO_VALUE) {
		cause.origin =
			run ? origin_of_run(model, run) : (struct origin){ waker, model->now };
		if (is_at_work(waker, run ? run->fact.level : LEVEL_TASK, cause.origin))
			cause.waker = waker->id;
	}
	if (done) {
		cause.device = done->device;
		cause.origin = (struct origin){ 0 };
		if (done->submitted_at != NO_VALUE)
			cause.origin = (struct origin){ done->submitter, done->submitted_at };
	} else if (cause.origin.task == task) {
		/* A task that asked for the work waits for that work, and not for itself. */
		cause.origin.task = NULL;
	}
	return cause;
}
