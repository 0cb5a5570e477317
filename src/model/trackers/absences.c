/*
 * A task's life is made of its stretches in the timeline and of its absences, in which it holds no
 * CPU. Each task has a mark, `accounted`, up to which its life has rows. A row starts at the mark
 * and moves it on, and any time that a row would skip is first written as unknown. So each moment
 * has exactly one state, whatever the events say.
 *
 *   time   event              the row that ends there
 *   100    wakeup             asleep, since the trace began
 *   120    gets a CPU         runnable
 *   200    leaves it as D     running, which is in the timeline
 *   300    a gap begins       blocked, with no cause
 *   350    the gap ends       unknown
 *   400    wakeup             asleep
 *
 * A sleep is written at its wakeup. It is merely "asleep" if the switch-out was not seen, since the
 * task may then have left in any state. A wait is written when waits.c has judged how much of it
 * the trace shows, with one row for each queue that the task was on.
 *
 * A life begins at the fork, or else with the trace. It ends at the task's last switch-out, or else
 * with the trace.
 */
#include "model/trackers/absences.h"

#include "model/classes/syscalls.h"
#include "model/stacks.h"

/* A waiting task left the queue of `from_cpu`. */
struct move {
	int64_t time, from_cpu;
	struct move *next;
};

/* What is known of the absence that a task is in. */
struct absence {
	struct absence_fact sleep; /* as it left; `time` is NO_VALUE unless the task sleeps */
	size_t earlier_gaps;	   /* from gaps_so_far(), at that time */
	bool woken_early;	   /* a wakeup came just before, and may have held */
	struct move *moves, *last_move;
};

static struct absence *absence_of(struct model *model, struct task *task)
{
	if (unlikely(!task->absence)) {
		task->absence = tasks_alloc(model, sizeof(*task->absence));
		task->absence->sleep.time = NO_VALUE;
	}
	return task->absence;
}

static struct absence_fact plain_fact(enum absence_state state, int64_t cpu)
{
	return (struct absence_fact){
		.cpu = cpu,
		.state = state,
		.source = NO_VALUE,
		.waker = NO_VALUE,
		.cause_task = NO_VALUE,
		.lead = NO_VALUE,
		.syscall = NO_VALUE,
		.stack = NO_VALUE,
		.waker_stack = NO_VALUE,
	};
}

static int64_t mark_of(const struct model *model, const struct task *task)
{
	return task->accounted != NO_VALUE ? task->accounted
					   : MAX(task->fork_time, model->first_time);
}

/* Writes @fact for the time from the mark to @end, if there is any. */
static void put(struct model *model, struct task *task, struct absence_fact fact, int64_t end)
{
	fact.time = mark_of(model, task);
	fact.duration = end - fact.time;
	fact.task = task->id;
	if (fact.duration <= 0)
		return;
	model_emit(model, FACT_ABSENCE, &fact);
	task->accounted = end;
}

static void put_unknown(struct model *model, struct task *task, int64_t end)
{
	if (mark_of(model, task) < end)
		put(model, task, plain_fact(ABSENCE_UNKNOWN, NO_VALUE), end);
}

void absences_skip(struct model *model, struct task *task, int64_t start, int64_t end)
{
	put_unknown(model, task, start);
	task->accounted = end;
}

/* Gives the time since which no events of the recorded CPUs and tasks are missing. */
static int64_t seen_since(const struct model *model)
{
	return MAX(model->any_gap_end, model->cover->some_tasks ? 0 : model->unchained_at);
}

/* Whether each wakeup of any task is in the trace, gaps aside. */
static bool shows_all_wakeups(const struct model *model)
{
	return model->has.wakeups && !model->cover->some_cpus && !model->cover->some_tasks;
}

/*
 * Writes the sleep of @task, which no wakeup in the trace ends, up to @end or the first gap.
 * @was_woken says that it is awake by @end.
 */
static void put_unended_sleep(struct model *model, struct task *task, int64_t end, bool was_woken)
{
	struct absence *absence = absence_of(model, task);
	struct absence_fact fact = absence->sleep;

	absence->sleep.time = NO_VALUE;
	if (fact.time == NO_VALUE)
		return;
	if (fact.time < model->any_gap_end)
		end = MIN(end, gap_after(model, absence->earlier_gaps, fact.time));
	/* Unless a gap may hide it, a wakeup that the trace lacks may have been at any time. */
	if ((was_woken && fact.time >= model->any_gap_end) || !shows_all_wakeups(model) ||
	    absence->woken_early || fact.time < MAX(model->unchained_at, model->offline_until))
		fact.state =
			fact.state == ABSENCE_BLOCKED ? ABSENCE_UNWOKEN_BLOCKED : ABSENCE_UNWOKEN;
	put(model, task, fact, end);
}

void absences_end(struct model *model, struct task *task, int64_t time)
{
	put_unended_sleep(model, task, time, true);
	put_unknown(model, task, time);
}

static enum absence_state state_of_sleep(struct task_state state)
{
	if (state.stopped)
		return ABSENCE_STOPPED;
	return state.blocked ? ABSENCE_BLOCKED : state.sleeping ? ABSENCE_SLEEPING : ABSENCE_ASLEEP;
}

static void forget_moves(struct model *model, struct absence *absence)
{
	if (!absence->moves)
		return;
	absence->last_move->next = model->spare_moves;
	model->spare_moves = absence->moves;
	absence->moves = NULL;
}

void absences_leave_cpu(struct model *model, struct task *task, const struct event *event,
			struct task_state state)
{
	struct absence *absence = absence_of(model, task);

	absence->sleep = plain_fact(state_of_sleep(state), known_or_none(event->cpu));
	absence->sleep.time = NO_VALUE;
	absence->sleep.stack = stacks_find(model, event);
	forget_moves(model, absence);
	if (task->holder || task->unrecorded)
		return;
	put_unknown(model, task, model->now);
	if (state.runnable || state.dead)
		return;

	const struct source *syscall = syscalls_open(model, task);

	absence->sleep.syscall = syscall ? syscall->id : NO_VALUE;
	absence->sleep.time = model->now;
	absence->woken_early = task->woken_early;
	absence->earlier_gaps = gaps_so_far(model);
}

void absences_wake(struct model *model, struct task *task, const struct event *event,
		   const struct wakeup_cause *cause, int64_t left_cpu, bool is_new)
{
	struct absence *absence = absence_of(model, task);
	struct absence_fact fact = absence->sleep;
	bool may_roam = task->roams || mark_of(model, task) < model->offline_until;
	/* Had it run on a CPU that was not recorded, the wakeup would name that one. */
	bool stayed = !may_roam || (left_cpu != NO_VALUE && left_cpu == fact.cpu);

	forget_moves(model, absence);
	if (task->holder)
		return;
	if (is_new && task->fork_time == NO_VALUE && task->accounted == NO_VALUE)
		task->accounted = model->now;
	if (fact.time < seen_since(model) || !stayed) {
		/* It has slept since events were last missing, unless it was runnable by then. */
		bool has_slept = stayed && MAX(mark_of(model, task), task->woken_at) <=
						   MAX(seen_since(model), model->first_time);
		int64_t asleep_at =
			has_slept || is_new ? MIN(seen_since(model), model->now) : model->now;

		put_unended_sleep(model, task, asleep_at, false);
		put_unknown(model, task, asleep_at);
		fact = plain_fact(is_new ? ABSENCE_NEW : ABSENCE_ASLEEP, NO_VALUE);
	}
	fact.source = cause->source;
	fact.waker = cause->waker;
	fact.cause_task = cause->origin.task ? cause->origin.task->id : NO_VALUE;
	fact.lead = cause->origin.time ? model->now - cause->origin.time : 0;
	fact.waker_stack = stacks_find(model, event);
	fact.device = cause->device;
	put(model, task, fact, model->now);
	absence->sleep = plain_fact(ABSENCE_UNKNOWN, NO_VALUE);
	absence->sleep.time = NO_VALUE;
	task->woken_at = model->now;
}

void absences_move(struct model *model, struct task *task, int64_t from_cpu)
{
	struct absence *absence = absence_of(model, task);
	struct move *move = model->spare_moves;

	if (move)
		model->spare_moves = move->next;
	else
		move = model_alloc(model, sizeof(*move));
	*move = (struct move){ model->now, known_or_none(from_cpu), NULL };
	*(absence->moves ? &absence->last_move->next : &absence->moves) = move;
	absence->last_move = move;
}

/* A leg is the part of a wait that the task spent on one CPU's queue. */
static void put_leg(struct model *model, struct task *task, int64_t cpu, int64_t end)
{
	struct absence_fact fact = plain_fact(ABSENCE_RUNNABLE, cpu);

	/* A task that was preempted waits at the place where that happened. */
	if (task->wait.preempted)
		fact.stack = task->absence->sleep.stack;
	/* A recording of some tasks lacks most migrations, and it has changed CPU unseen. */
	if (task->wait.preempted && model->cover->some_tasks && !task->absence->moves &&
	    cpu != task->absence->sleep.cpu)
		fact.cpu = NO_VALUE;
	put(model, task, fact, end);
}

static bool has_lost_tid(const struct model *model, const struct task *task)
{
	return tasks_latest(&model->tasks, task->tid) != task;
}

void absences_put_wait(struct model *model, struct task *task, int64_t end)
{
	struct absence *absence = absence_of(model, task);
	int64_t cpu =
		task->wait.duration != NO_VALUE ? task->wait.cpu : known_or_none(task->queue_cpu);

	/* perf does not know the tid of a task that is exiting, and a reused tid ends one unseen.
	 */
	if (task->wait.duration == NO_VALUE &&
	    (task->exit_time != NO_VALUE || has_lost_tid(model, task)))
		end = task->wait.time;
	absence->sleep.time = NO_VALUE;
	put_unknown(model, task, task->wait.time);
	for (const struct move *move = absence->moves; move; move = move->next)
		put_leg(model, task, move->from_cpu, MIN(move->time, end));
	put_leg(model, task, cpu, end);
	forget_moves(model, absence);
}

static bool has_ended(const struct model *model, const struct task *task)
{
	if (task->dead || has_lost_tid(model, task))
		return true;
	/* A task that is exiting may yet sleep, but only a switch with its state shows that. */
	return task->exit_time != NO_VALUE &&
	       !(task->absence && task->absence->sleep.time >= seen_since(model) &&
		 task->absence->sleep.state != ABSENCE_ASLEEP);
}

void absences_finish(struct model *model)
{
	if (model->now == NO_VALUE)
		return;
	FOR_EACH_TASK(task, &model->tasks) {
		if (!absences_follows(model, task))
			continue;

		int64_t end = has_ended(model, task) ? MAX(task->switched_out, task->exit_time)
						     : model->now;

		if (end == NO_VALUE)
			continue;
		put_unended_sleep(model, task, MIN(end, model->now), false);
		put_unknown(model, task, MIN(end, model->now));
	}
}
