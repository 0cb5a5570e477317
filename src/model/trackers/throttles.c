/*
 * No tracepoint tells of throttling. It shows as a runnable task that its CPU passes over, together
 * with one of the scheduler's hrtimers at the right moment. Neither is enough alone, since those
 * timers also fire when nothing, or another cgroup, is throttled.
 *
 *   cause           the CPU meanwhile              the timer fires
 *   cgroup quota    idles, or laps the task        just before that ends
 *   RT throttling   runs no real-time task         just before that ends
 *   fair server     runs no real-time task         just before that begins
 *
 * To lap a task is to give a neighbour that is no more urgent a longer turn than fairness allows.
 *
 *   time (ms)   10                100.0                    100.2
 *   event       A leaves as R,    sched_cfs_period_timer   switch to A
 *               the CPU idles
 *   sign        A was held from 10 until that timer, at 100.0
 *
 * A function's name is known only once the trace has been read. So this reports a sign for each
 * hrtimer function that fired at the right moment, and the view _throttles keeps the right ones.
 */
#include "model/trackers/throttles.h"

#include <stdlib.h>

#include "model/timeline.h"

#define FIRST_FAIR_PRIO 100
#define FAIR_PRIOS 40

/* The switch that a timer asks for may have to wait for the next tick. */
#define LONGEST_REACTION 5000000
/* A CPU may be this slow to react to a wakeup, for example in a guest. */
#define LONGEST_WAKEUP 5000000
/* This is the longest period in which CFS serves every task of a short queue. */
#define LONGEST_TURN 24000000
#define SHORTEST_THROTTLE 1000000
/* A kernel has a few dozen. The limit keeps the cost of an event bounded. */
#define MOST_TIMER_FUNCTIONS 256

struct firing {
	int64_t source, time;
};

/* A time in which a CPU ran no real-time task though one was runnable, with a timer beside it. */
struct lapse {
	int64_t start, end, source, sign;
};

struct queue_history {
	int64_t switched_at;
	int64_t idle_start, idle_end; /* of its latest idle time that has ended */
	/* By priority, some fair task has had a whole turn since then. */
	int64_t turn_start[FAIR_PRIOS];
	int64_t rt_left_at;
	const struct task *ousted;  /* It left then for a less urgent task, and is still queued. */
	ARRAY(struct lapse) lapses; /* in time order. Those that go on have no end. */
};

struct task_history {
	int64_t moved_at;
	int64_t turn_cpu, turn_start, turn_ns;
};

/* The part of a wait that @task has spent in the queue of one CPU, from `start` until now. */
struct stay {
	const struct task *task;
	int64_t cpu, start;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `firing` is the name of a new variable. */
#define FOR_EACH_FIRING(firing, model)                                                             \
	for (struct firing *firing = (model)->throttles.firings.items;                             \
	     firing &&                                                                             \
	     firing < (model)->throttles.firings.items + (model)->throttles.firings.count;         \
	     firing++)
/* NOLINTEND(bugprone-macro-parentheses) */

static struct queue_history *queue_of(struct model *model, int64_t cpu)
{
	if (unlikely((size_t)cpu >= model->throttles.queues.count))
		array_extend_to(&model->throttles.queues, (size_t)cpu + 1);
	return &model->throttles.queues.items[cpu];
}

static struct task_history *history_of(struct model *model, const struct task *task)
{
	if (unlikely((size_t)task->id >= model->throttles.tasks.count))
		array_extend_to(&model->throttles.tasks, (size_t)task->id + 1);
	return &model->throttles.tasks.items[task->id];
}

static bool is_fair(const struct task *task)
{
	return task->tid > 0 && task->prio >= FIRST_FAIR_PRIO &&
	       task->prio < FIRST_FAIR_PRIO + FAIR_PRIOS;
}

/* The migration threads have a real-time priority, but nothing throttles them. */
static bool is_real_time(const struct task *task)
{
	return task->tid > 0 && task->prio >= 0 && task->prio < FIRST_FAIR_PRIO &&
	       !task_is_called(task, "migration/");
}

static void put_sign(struct model *model, const struct stay *stay, const struct lapse *held)
{
	int64_t start = MAX(stay->start, held->start);
	int64_t end = held->end == NO_VALUE ? model->now : held->end;
	struct throttle_sign_fact fact = {
		start, end - start, stay->cpu, stay->task->id, held->source, held->sign,
	};

	if (fact.duration >= SHORTEST_THROTTLE)
		model_emit(model, FACT_THROTTLE_SIGN, &fact);
}

static bool was_lapped(const struct queue_history *queue, const struct stay *stay)
{
	for (int64_t level = stay->task->prio - FIRST_FAIR_PRIO; level < FAIR_PRIOS; level++)
		if (queue->turn_start[level] >= stay->start)
			return true;
	return false;
}

/* Several threads of a cgroup are let go at once, so one may go on waiting behind the others. */
static void judge_fair_stay(struct model *model, const struct stay *stay)
{
	const struct queue_history *queue = queue_of(model, stay->cpu);
	const struct cpu_state *cpu = model_find_cpu(model, stay->cpu);
	bool is_idle = cpu->switched_in == cpu->idle;
	int64_t idle_start = is_idle ? queue->switched_at : queue->idle_start;
	int64_t idle_end = is_idle ? model->now : queue->idle_end;
	bool idled = idle_end - MAX(idle_start, stay->start) >=
		     (idle_start >= stay->start ? SHORTEST_THROTTLE : LONGEST_WAKEUP);

	if (!idled && !was_lapped(queue, stay))
		return;
	FOR_EACH_FIRING(firing, model)
		if (model->now - firing->time <= LONGEST_REACTION ||
		    (idled && llabs(idle_end - firing->time) <= LONGEST_REACTION))
			put_sign(model, stay,
				 &(struct lapse){ stay->start, firing->time, firing->source,
						  FAIR_TASK_HELD_UNTIL_TIMER });
}

/* Ends the lapses that go on. */
static void close_lapses(struct queue_history *queue, int64_t end)
{
	for (size_t i = queue->lapses.count; i-- > 0 && queue->lapses.items[i].end == NO_VALUE;)
		queue->lapses.items[i].end = end;
	queue->ousted = NULL;
}

/* If the ousted task ran elsewhere, or may have in a gap, nothing tells when its lapse ended. */
static void drop_stale_lapses(const struct model *model, struct queue_history *queue)
{
	if (queue->ousted && (queue->ousted->wait.time != queue->rt_left_at ||
			      queue->rt_left_at < model->any_gap_end))
		close_lapses(queue, queue->rt_left_at);
}

static void judge_stay(struct model *model, struct stay stay)
{
	if (likely(model->now - stay.start < SHORTEST_THROTTLE))
		return;
	stay.start = MAX(stay.start, history_of(model, stay.task)->moved_at);
	if (is_fair(stay.task))
		judge_fair_stay(model, &stay);
	if (!is_real_time(stay.task))
		return;

	struct queue_history *queue = queue_of(model, stay.cpu);

	drop_stale_lapses(model, queue);
	for (size_t i = queue->lapses.count; i-- > 0;) {
		if (queue->lapses.items[i].end != NO_VALUE &&
		    queue->lapses.items[i].end <= stay.start)
			break;
		put_sign(model, &stay, &queue->lapses.items[i]);
	}
}

static void add_lapses(struct model *model, struct queue_history *queue, int64_t end,
		       enum throttle_sign sign)
{
	FOR_EACH_FIRING(firing, model)
		if (model->now - firing->time <= LONGEST_REACTION)
			*array_push(&queue->lapses) =
				(struct lapse){ queue->rt_left_at, end, firing->source, sign };
}

/* The real-time @task gets the CPU, and none has had it since queue->rt_left_at. */
static void end_lapse(struct model *model, struct queue_history *queue, const struct task *task)
{
	int64_t length = model->now - queue->rt_left_at;

	if (task != queue->ousted || task->slice.delay != length)
		drop_stale_lapses(model, queue);

	int64_t shortest = queue->ousted ? SHORTEST_THROTTLE : LONGEST_WAKEUP;

	close_lapses(queue, model->now);
	if (MIN(task->slice.delay, length) >= shortest)
		add_lapses(model, queue, model->now, RT_TASK_HELD_UNTIL_TIMER);
}

/* Adds the slice that the fair @task has just had to its turn. */
static void count_turn(struct model *model, int64_t cpu, const struct task *task)
{
	struct queue_history *queue = queue_of(model, cpu);
	struct task_history *history = history_of(model, task);
	int64_t length = model->now - queue->switched_at;

	if (!history->turn_ns || history->turn_cpu != cpu || length >= LONGEST_TURN) {
		history->turn_cpu = cpu;
		history->turn_start = MAX(queue->switched_at, model->now - LONGEST_TURN);
		history->turn_ns = 0;
	}
	history->turn_ns += length;
	if (history->turn_ns >= LONGEST_TURN) {
		int64_t *start = &queue->turn_start[task->prio - FIRST_FAIR_PRIO];

		*start = MAX(*start, history->turn_start);
		history->turn_ns = 0;
	}
}

static void on_switch(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		      const struct event *event)
{
	const struct task *prev = cpu->switched_out, *next = cpu->switched_in;

	(void)binding, (void)event;
	if (cpu->number < 0 || !prev || !next)
		return;

	struct queue_history *queue = queue_of(model, cpu->number);

	if (prev == cpu->idle) {
		queue->idle_start = queue->switched_at;
		queue->idle_end = model->now;
	} else if (is_fair(prev)) {
		count_turn(model, cpu->number, prev);
	} else if (is_real_time(prev)) {
		bool is_ousted = prev->wait.time == model->now && prev->wait.preempted &&
				 (is_fair(next) || next == cpu->idle);

		/* A lapse is still open only if this task's switch-in was not seen. */
		close_lapses(queue, queue->rt_left_at);
		queue->rt_left_at = model->now;
		queue->ousted = is_ousted ? prev : NULL;
		if (is_ousted && next != cpu->idle)
			add_lapses(model, queue, NO_VALUE, RT_TASK_HELD_AFTER_TIMER);
	}
	queue->switched_at = model->now;
	if (is_real_time(next))
		end_lapse(model, queue, next);
	/* A task that changed CPU in a wait may have done so unseen. */
	if (next->slice.delay != NO_VALUE && (model->has.migrations || next->slice.migrated != 1))
		judge_stay(model,
			   (struct stay){ next, cpu->number, model->now - next->slice.delay });
}

static void on_migration(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			 const struct event *event)
{
	const struct task *task = tasks_find(model, cpu, field_integer(binding->fields[0], event));
	int64_t from_cpu = field_signed(binding->fields[1], event);

	if (task->tid <= 0)
		return;
	if (task->wait.time >= model->any_gap_end && !task->woken_early && !task->wait_hidden &&
	    model_find_cpu(model, from_cpu)) {
		judge_stay(model, (struct stay){ task, from_cpu, task->wait.time });
		if (queue_of(model, from_cpu)->ousted == task)
			close_lapses(queue_of(model, from_cpu), model->now);
	}
	history_of(model, task)->moved_at = model->now;
}

static void on_timer(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		     const struct event *event)
{
	const struct run *run = cpu->current ? cpu->current->top : NULL;

	(void)binding;
	if (!run || run->fact.time != event->time)
		return;
	FOR_EACH_FIRING(firing, model) {
		if (firing->source == run->fact.source) {
			firing->time = model->now;
			return;
		}
	}
	if (model->throttles.firings.count < MOST_TIMER_FUNCTIONS)
		*array_push(&model->throttles.firings) =
			(struct firing){ run->fact.source, model->now };
}

void throttles_bind(struct model *model, const struct event_type *type)
{
	static const struct tracked_event events[] = {
		{ "sched:sched_switch", .handle = on_switch },
		{ "sched:sched_migrate_task", on_migration, .integers = { "pid", "orig_cpu" } },
		{ "timer:hrtimer_expire_entry", .handle = on_timer },
	};

	for (size_t i = 0; model_wants(model, FACT_THROTTLE_SIGN) && i < ARRAY_SIZE(events); i++) {
		if (event_type_is(type, events[i].name)) {
			struct binding binding = binding_for(&events[i], type);

			model_bind(model, type, &binding);
		}
	}
}

void throttles_free(struct throttle_set *set)
{
	for (size_t i = 0; i < set->queues.count; i++)
		free(set->queues.items[i].lapses.items);
	free(set->firings.items);
	free(set->queues.items);
	free(set->tasks.items);
}
