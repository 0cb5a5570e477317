/*
 * The class lock has the waits for contended locks, paired by task and address. A mutex begins
 * again whenever its waiter changes between spinning and sleeping, so the first begin counts. A
 * task may wait for another lock meanwhile, such as the spinlock that guards the list of waiters.
 * In an rt-mutex and a semaphore that is the first member, and so has the very same address.
 *
 * Newer kernels also tell when a lock that has waiters is released. The last task to do so during
 * a wait is its holder.
 *
 *   time  task  event                        reported
 *   100   A     contention_begin L, spin
 *   120   A     contention_begin L, sleep
 *   125   A     contention_begin W
 *   130   A     contention_end W             W, 125-130
 *   400   B     contended_release L
 *   420   A     contention_end L             L, 100-420, held by B
 *
 * A lock is remembered only while some task waits for it.
 */
#include <stdlib.h>

#include "model/classes/class_trackers.h"
#include "model/classes/lock_names.h"
#include "model/spans/span_fact.h"
#include "model/timeline.h"

/* This is far deeper than waits nest. Beyond it, the oldest has lost its end. */
#define MOST_NESTED_WAITS 16

enum {
	ADDRESS,
	FLAGS,
	RESULT
};

struct contended_lock {
	int64_t address;
	size_t waiter_count;
	int64_t releaser, released_at;
};

struct lock_wait {
	struct span_fact fact;
	struct contended_lock *lock;
	struct lock_wait *outer; /* the task's next older wait */
	bool is_for_spinlock;
};

struct lock_state {
	struct class_state base;
	ARRAY(struct lock_wait *) waits; /* the innermost of each task, by its id */
	struct map locks;		 /* by address */
	struct buffer name;
};

/* Gives the link to the task's innermost wait for @address, or to the NULL that ends its list. */
static struct lock_wait **find_wait(struct lock_state *state, const struct task *task,
				    int64_t address)
{
	array_extend_to(&state->waits, (size_t)task->id + 1);

	struct lock_wait **link = &state->waits.items[task->id];

	while (*link && (*link)->lock->address != address)
		link = &(*link)->outer;
	return link;
}

static void forget_wait(struct lock_state *state, struct lock_wait **link)
{
	struct lock_wait *wait = *link;

	*link = wait->outer;
	if (!--wait->lock->waiter_count)
		free(map_remove(&state->locks, (uint64_t)wait->lock->address));
	free(wait);
}

static void abandon_wait(struct lock_state *state, struct model *model, struct lock_wait **link)
{
	span_fact_lacks(&(*link)->fact, model, MISSING_END);
	forget_wait(state, link);
}

static void make_room(struct lock_state *state, struct model *model, struct lock_wait **link)
{
	for (unsigned left = MOST_NESTED_WAITS; *link && --left;)
		link = &(*link)->outer;
	if (*link)
		abandon_wait(state, model, link);
}

static struct contended_lock *add_waiter(struct lock_state *state, int64_t address)
{
	struct contended_lock *lock = map_get(&state->locks, (uint64_t)address);

	if (!lock) {
		lock = allocate(1, sizeof(*lock));
		*lock = (struct contended_lock){ address, 0, NO_VALUE, NO_VALUE };
		map_put(&state->locks, (uint64_t)address, lock);
	}
	lock->waiter_count++;
	return lock;
}

static void begin_fact(struct span_fact *fact, struct model *model, const struct binding *binding,
		       struct cpu_state *cpu, const struct event *event)
{
	struct lock_state *state = binding->detail;

	lock_name(model, field_integer(binding->fields[FLAGS], event),
		  field_integer(binding->fields[ADDRESS], event), event, &state->name);

	const struct source *source =
		span_fact_source(model, state->base.class, buffer_text(&state->name), NO_VALUE, 0);

	span_fact_begin(fact, model, cpu, event, source->id);
}

static void on_begin(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		     const struct event *event)
{
	struct lock_state *state = binding->detail;
	const struct task *task = tasks_of_event(model, cpu, event);
	int64_t address = field_integer(binding->fields[ADDRESS], event);

	if (task->id == NO_VALUE || !binding->fields[ADDRESS])
		return;

	struct lock_wait **same = find_wait(state, task, address);
	struct lock_wait **innermost = &state->waits.items[task->id];
	bool is_for_spinlock = lock_is_spinlock(field_integer(binding->fields[FLAGS], event));

	if (*same && !span_fact_is_unbroken(model, (*same)->fact.time, task))
		abandon_wait(state, model, same);
	else if (*same && (*same)->is_for_spinlock == is_for_spinlock)
		return;
	make_room(state, model, innermost);

	struct lock_wait *wait = allocate(1, sizeof(*wait));

	begin_fact(&wait->fact, model, binding, cpu, event);
	wait->lock = add_waiter(state, address);
	wait->is_for_spinlock = is_for_spinlock;
	wait->outer = *innermost;
	*innermost = wait;
}

static void on_end(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		   const struct event *event)
{
	struct lock_state *state = binding->detail;
	const struct task *task = tasks_of_event(model, cpu, event);
	int64_t result = field_signed(binding->fields[RESULT], event);

	if (task->id == NO_VALUE || !binding->fields[ADDRESS])
		return;

	struct lock_wait **link =
		find_wait(state, task, field_integer(binding->fields[ADDRESS], event));
	struct lock_wait *wait = *link;

	if (wait && span_fact_is_unbroken(model, wait->fact.time, task)) {
		wait->fact.result = result;
		if (wait->lock->released_at >= wait->fact.time)
			wait->fact.holder = wait->lock->releaser;
		span_fact_end(&wait->fact, model, event->time);
		forget_wait(state, link);
		return;
	}
	if (wait)
		abandon_wait(state, model, link);

	struct span_fact fact;

	begin_fact(&fact, model, binding, cpu, event);
	fact.result = result;
	span_fact_lacks(&fact, model, MISSING_START);
}

static void on_release(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		       const struct event *event)
{
	struct lock_state *state = binding->detail;
	int64_t address = field_integer(binding->fields[ADDRESS], event);
	struct contended_lock *lock = map_get(&state->locks, (uint64_t)address);
	int64_t task = tasks_of_event(model, cpu, event)->id;

	if (!lock || address == NO_VALUE)
		return;
	/* An interrupt may release a lock, and the task that it happens to hit never held that. */
	lock->releaser = level_from_flags(event) == LEVEL_TASK ? task : NO_VALUE;
	lock->released_at = event->time;
}

static void finish(struct model *model, void *any_state)
{
	struct lock_state *state = any_state;

	for (size_t i = 0; i < state->waits.count; i++)
		while (state->waits.items[i])
			abandon_wait(state, model, &state->waits.items[i]);
}

static void free_state(void *any_state)
{
	struct lock_state *state = any_state;

	for (size_t i = 0; i < state->waits.count; i++)
		while (state->waits.items[i])
			forget_wait(state, &state->waits.items[i]);
	free(state->waits.items);
	map_free(&state->locks);
	buffer_free(&state->name);
}

static const struct tracked_event events[] = {
	{ "lock:contention_begin", on_begin, .integers = { "lock_addr", [FLAGS] = "flags" } },
	{ "lock:contention_end", on_end, .integers = { "lock_addr", [RESULT] = "ret" } },
	{ "lock:contended_release", on_release, .integers = { "lock_addr" } },
	{ 0 },
};

const struct class_tracker lock_tracker = { "lock", events, sizeof(struct lock_state), finish,
					    free_state };
