/*
 * Pairs the entries and exits of kernel work into runs, and finds their self times and delays.
 *
 * An entry fills a slot of its CPU, and the exit with the same key empties it and adds to a row.
 * There is one slot for each way to nest (enum run_slot), and a small stack for hard irqs. An entry
 * that finds its slot full, and an exit that finds no entry, count as incomplete.
 *
 * Self times need no walk over the nested runs. A run that ends claims the time for which it had
 * the CPU, and a CPU's unclaimed time is its clock less all claims. So a run's self time is how far
 * the unclaimed time has advanced since its entry, when it was noted as the run's mark.
 *
 *   time       100       130       150        200
 *   event      work in   irq in    irq out    work out
 *   unclaimed  100       130       150 > 130  180 > 100
 *   result     mark 100  mark 130  self 20    self 80, of a runtime of 100
 *
 * A program may be interrupted by one of a higher level, so each level has its own claims and rows.
 * When a task leaves its CPU, tasks.h parks the task's slots with it. So a work item may sleep, and
 * on PREEMPT_RT one softirq vector may be open in several tasks at once.
 */
#pragma once

#include "record/bpf/kernel/maps.h"

#define HRTIMER_SOFTIRQ 8

INLINE struct row_key key_of_run(const struct hit *hit, const struct open_run *run, uint8_t table)
{
	return (struct row_key){ .what = run->what,
				 .interval = hit->interval,
				 .number = run->number,
				 .cpu = run->cpu,
				 .writer = (uint16_t)hit->cpu_number,
				 .table = table,
				 .kind = run->kind,
				 .level = run->level };
}

INLINE void drop_run(const struct hit *hit, struct open_run *run)
{
	struct row_key key = key_of_run(hit, run, ROW_RUN);
	struct row_sums *row = find_row(hit, &key);

	if (row)
		row->incomplete++;
	run->start = 0;
}

/* Gives the time that @run has had the CPU since it last got it. */
INLINE uint64_t claim(struct hit *hit, const struct open_run *run)
{
	struct claims *claims = &hit->cpu->claims[IN_TASK];
	int64_t ns = (int64_t)(hit->unclaimed - run->mark);

	if (run->level == IN_SOFTIRQ)
		claims = &hit->cpu->claims[IN_SOFTIRQ];
	else if (run->level == IN_HARDIRQ)
		claims = &hit->cpu->claims[IN_HARDIRQ];
	if (ns < 0)
		ns = 0;
	if (claims->interval != hit->interval) {
		claims->interval = hit->interval;
		claims->ns_before_interval = claims->ns;
	}
	claims->ns += ns;
	hit->unclaimed -= ns;
	return ns;
}

/* Gives the run's function, or the hash under which kwork_names has its name. */
INLINE uint64_t read_what(const struct hit *hit)
{
	if (hook.name.kind == SPOT_NONE)
		return read_spot(hit, &hook.function);

	union handler_name name = { 0 };

	read_string(hit, &hook.name, &name, sizeof(name));

	uint64_t hash = hash_name(&name);

	if (!bpf_map_lookup_elem(&kwork_names, &hash))
		put(hit, &kwork_names, &hash, &name);
	return hash;
}

/* Gives what this event says about its run. */
INLINE struct open_run describe_run(const struct hit *hit, uint64_t key, uint8_t level)
{
	return (struct open_run){ .start = hit->now,
				  .key = key,
				  .what = read_what(hit),
				  .mark = hit->unclaimed,
				  .number = (uint32_t)read_spot(hit, &hook.number),
				  .cpu = (uint16_t)hit->cpu_number,
				  .kind = hook.kind,
				  .level = level };
}

INLINE void on_raise(const struct hit *hit)
{
	uint64_t key = read_spot(hit, &hook.key), time = hit->now;

	if (hook.raise == RAISED_ANYWHERE) {
		put(hit, &kwork_queued, &key, &time);
	} else if (hook.raise == RAISED_BY_EXPIRY) {
		time = read_spot(hit, &hook.time);
		bpf_map_update_elem(&kwork_expiries, &key, &time, UPDATE_ANY);
	} else {
		struct softirq_raises *raises = &hit->cpu->raises[key % SOFTIRQ_SLOTS];

		if (raises->first <= raises->served)
			raises->first = time;
		raises->last = time;
	}
}

/* Gives the first raise, or 0. An interrupt may raise the vector again at any point in here. */
INLINE uint64_t take_softirq_raises(const struct hit *hit, uint64_t vector, uint64_t *last)
{
	struct softirq_raises *raises = &hit->cpu->raises[vector % SOFTIRQ_SLOTS];
	uint64_t first = ONCE(raises->first), served = raises->served;

	*last = ONCE(raises->last);
	ONCE(raises->served) = hit->now;
	if (first <= served || first > hit->now)
		return 0;

	uint64_t newest = ONCE(raises->last);

	if (newest > hit->now)
		raises->first = newest;
	if (*last > hit->now)
		*last = first;
	return first;
}

INLINE uint64_t take_expiry(const struct hit *hit, uint64_t key)
{
	uint64_t expires = take(&kwork_expiries, &key), now = read_spot(hit, &hook.time);

	/* A timer with slack may fire before it expires. */
	uint64_t late = now > expires ? now - expires : 0;

	return expires && late < hit->now ? hit->now - late : 0;
}

INLINE void add_delay(const struct hit *hit, struct open_run *run)
{
	uint64_t key = run->key, first, last;

	if (hook.raise == RAISED_ON_CPU)
		first = take_softirq_raises(hit, key, &last);
	else if (hook.raise == RAISED_ANYWHERE)
		first = last = take(&kwork_queued, &key);
	else
		first = last = take_expiry(hit, key);
	if (!first || first > hit->now)
		return;

	struct row_key row_key = key_of_run(hit, run, ROW_DELAY);

	if (hook.raise == RAISED_BY_EXPIRY)
		run->expiry = first;
	add_from_both(hit, &row_key, first, last);
	check_limits(hit, &row_key, first, NULL);
}

/* Most hrtimers run in a hard irq, and the rest in their own softirq. */
INLINE bool is_soft_hrtimer(const struct cpu_probes *cpu, bool has_begun)
{
	const struct open_run *slots = cpu->task.slots;

	return hook.raise == RAISED_BY_EXPIRY && !cpu->hardirq_depth && slots[SLOT_SOFTIRQ].start &&
	       slots[SLOT_SOFTIRQ].number == HRTIMER_SOFTIRQ &&
	       (slots[SLOT_CALLBACK].start != 0) == has_begun;
}

INLINE struct open_run *task_slot(struct cpu_probes *cpu)
{
	if (hook.slot == SLOT_WORK)
		return &cpu->task.slots[SLOT_WORK];
	return &cpu->task.slots[hook.slot == SLOT_SOFTIRQ ? SLOT_SOFTIRQ : SLOT_CALLBACK];
}

INLINE bool is_run(const struct open_run *run, uint64_t key)
{
	return run->start && run->kind == hook.kind && run->key == key;
}

INLINE struct open_run *innermost_hardirq(struct cpu_probes *cpu)
{
	return &cpu->hardirqs[(cpu->hardirq_depth - 1) % HARDIRQ_DEPTH];
}

/*
 * A work item that begins inside a softirq, or inside another item, is a bottom-half item. The
 * kernel sometimes skips an exit, so this also clears the slots that can no longer be right.
 */
INLINE struct open_run *slot_for_work(const struct hit *hit, uint64_t key)
{
	struct open_run *slots = hit->cpu->task.slots;
	struct open_run *outer = &slots[SLOT_WORK], *inner = &slots[SLOT_INNER_WORK];

	if (!slots[SLOT_SOFTIRQ].start && (!outer->start || is_run(outer, key))) {
		if (inner->start)
			drop_run(hit, inner);
		return outer;
	}
	/* Items nest only two deep, so of three the first had ended unseen. */
	if (inner->start && inner->level == IN_TASK && !is_run(inner, key)) {
		if (outer->start)
			drop_run(hit, outer);
		*outer = *inner;
		inner->start = 0;
	}
	return inner;
}

/* The level of a run that is kept in one of the task's slots. */
INLINE uint8_t task_level(const struct cpu_probes *cpu)
{
	return hook.slot == SLOT_WORK && !cpu->task.slots[SLOT_SOFTIRQ].start ? IN_TASK
									      : IN_SOFTIRQ;
}

INLINE void on_entry(const struct hit *hit)
{
	struct cpu_probes *cpu = hit->cpu;
	uint64_t key = read_spot(hit, &hook.key);
	uint8_t level = task_level(cpu);
	struct open_run *run = hook.slot == SLOT_WORK ? slot_for_work(hit, key) : task_slot(cpu);

	if (hook.slot == SLOT_HARDIRQ && !is_soft_hrtimer(cpu, false)) {
		level = IN_HARDIRQ;
		if (cpu->hardirq_depth < HARDIRQ_DEPTH && !is_run(innermost_hardirq(cpu), key))
			cpu->hardirq_depth++;
		run = innermost_hardirq(cpu);
	}
	if (run->start)
		drop_run(hit, run);
	*run = describe_run(hit, key, level);
	if (hook.raise != RAISED_NEVER)
		add_delay(hit, run);
	/* The mark is from before the preemption, and the run would claim other tasks' time. */
	if (was_preempted(hit))
		run->start = 0;
}

INLINE void add_run(struct hit *hit, struct open_run *run)
{
	struct row_key key = key_of_run(hit, run, ROW_RUN);
	uint64_t held = claim(hit, run), start = run->start, self = run->self + held;

	run->start = 0;
	key.handled = read_spot(hit, &hook.result) != 0;
	key.is_long = is_long_span(hit, start);

	struct row_sums *row = find_row(hit, &key);

	if (row) {
		add_span(hit, row, start);
		row->self += self;
		row->held += held;
	}
	check_limits(hit, &key, start, NULL);
}

/* Takes the hard irq of that key off the stack. The one above it, if any, has lost its exit. */
INLINE struct open_run *pop_hardirq(const struct hit *hit, uint64_t key)
{
	struct cpu_probes *cpu = hit->cpu;
	struct open_run *run = innermost_hardirq(cpu);

	if (!is_run(run, key) && cpu->hardirq_depth > 1 &&
	    is_run(&cpu->hardirqs[(cpu->hardirq_depth - 2) % HARDIRQ_DEPTH], key)) {
		drop_run(hit, run);
		cpu->hardirq_depth--;
		run = innermost_hardirq(cpu);
	}
	if (is_run(run, key))
		cpu->hardirq_depth--;
	return run;
}

INLINE void on_exit(struct hit *hit)
{
	uint64_t key = read_spot(hit, &hook.key);
	uint8_t level = task_level(hit->cpu);
	struct open_run *run = task_slot(hit->cpu), *inner = &hit->cpu->task.slots[SLOT_INNER_WORK];

	if (hook.slot == SLOT_WORK && is_run(inner, key))
		run = inner;
	if (hook.slot == SLOT_HARDIRQ && !is_soft_hrtimer(hit->cpu, true)) {
		level = IN_HARDIRQ;
		run = pop_hardirq(hit, key);
	}
	if (is_run(run, key)) {
		add_run(hit, run);
	} else {
		struct open_run lone = describe_run(hit, key, level);

		drop_run(hit, &lone);
	}
}

/* Tells from the slots whether no program has yet acted on this entry or exit. */
INLINE bool was_missed(const struct hit *hit)
{
	uint64_t key = read_spot(hit, &hook.key);
	bool is_open =
		is_run(task_slot(hit->cpu), key) ||
		(hook.slot == SLOT_WORK && is_run(&hit->cpu->task.slots[SLOT_INNER_WORK], key));

	return hook.role == ROLE_ENTRY ? !is_open : is_open;
}

INLINE void on_whole_run(struct hit *hit)
{
	struct open_run run = describe_run(hit, 0, IN_HARDIRQ);
	uint64_t ns = read_spot(hit, &hook.time);

	if (ns >= hit->now) {
		drop_run(hit, &run);
		return;
	}
	run.start -= ns;
	run.mark -= ns;
	add_run(hit, &run);
}
