/*
 * What happens at a context switch: the runs that leave the CPU with their task, and the task's
 * CPU time. waits.h has the rest.
 *
 * The leaving task's open runs claim their time so far and are parked in a map under its tid. When
 * it next gets a CPU, they return to that CPU's slots with a new mark.
 *
 *   time    100         130          170          200
 *   event   A: work in  A to B       B to A       A: work out
 *   slots   work        empty        work         empty
 *   result              A parks it,  new mark     self 60, of a runtime of 100
 *                       self 30
 */
#pragma once

#include "record/bpf/kernel/waits.h"

/* These are S and I. On PREEMPT_RT a softirq may wait for a lock, but that shows as D. */
#define STATES_OUTSIDE_SOFTIRQ 0x81

/* Finds the row of the running task. The caller fills in the rest of @key. */
INLINE struct row_sums *find_own_row(const struct hit *hit, struct row_key *key)
{
	uint64_t ids = bpf_get_current_pid_tgid();

	key->tid = (uint32_t)ids;
	key->life = life_of((uint32_t)ids);
	key->cpu = (uint16_t)hit->cpu_number;

	struct row_sums *row = find_row(hit, key);

	if (row) {
		row->pid = (uint32_t)(ids >> 32);
		bpf_get_current_comm(row->task_name, sizeof(row->task_name));
	}
	return row;
}

/* A task that stays on its CPU is never named by a switch, so an interrupt names it. */
INLINE void name_running_task(struct cpu_probes *cpu)
{
	uint64_t ids = bpf_get_current_pid_tgid();

	cpu->tid = (uint32_t)ids;
	cpu->pid = (uint32_t)(ids >> 32);
	bpf_get_current_comm(cpu->task_name, sizeof(cpu->task_name));
	cpu->is_named = true;
}

INLINE void on_birth(const struct hit *hit)
{
	uint8_t *mark = find_mark((uint32_t)read_spot(hit, &hook.key));

	if (mark)
		*mark = (*mark + 1) & MARK_LIFE;
	if (hook.times_wakeups)
		on_waking(hit);
}

INLINE void park_run(struct hit *hit, struct open_run *run)
{
	if (!run->start)
		return;

	uint64_t held = claim(hit, run);

	run->self += held;
	if (!hook.times_tasks || run->level == IN_TASK)
		return;

	struct row_key key = key_of_run(hit, run, ROW_RUN);
	struct row_sums *row = find_row(hit, &key);

	if (row)
		row->held += held;
}

/* Work items sleep, and on PREEMPT_RT softirqs are preempted. */
INLINE void park_runs(struct hit *hit)
{
	struct open_run *slots = hit->cpu->task.slots;

	/*
	 * A softirq that is open in a sleeping task has lost its exit. If the task's next entry
	 * were skipped too, a run would span the sleep.
	 */
	if (slots[SLOT_SOFTIRQ].start && read_spot(hit, &hook.result) & STATES_OUTSIDE_SOFTIRQ)
		drop_run(hit, &slots[SLOT_SOFTIRQ]);
	if (!(slots[SLOT_WORK].start | slots[SLOT_SOFTIRQ].start | slots[SLOT_INNER_WORK].start |
	      slots[SLOT_CALLBACK].start))
		return;

	uint32_t tid = (uint32_t)bpf_get_current_pid_tgid();
	uint8_t *mark = find_mark(tid);

	park_run(hit, &slots[SLOT_CALLBACK]);
	park_run(hit, &slots[SLOT_INNER_WORK]);
	park_run(hit, &slots[SLOT_SOFTIRQ]);
	park_run(hit, &slots[SLOT_WORK]);
	if (tid && mark) {
		put(hit, &kwork_parked, &tid, &hit->cpu->task);
		*mark |= MARK_PARKED;
	}
	for (int slot = 0; slot < TASK_SLOTS; slot++)
		slots[slot].start = 0;
}

INLINE void resume_runs(const struct hit *hit, uint32_t tid)
{
	uint8_t *mark = find_mark(tid);

	if (!mark || !(*mark & MARK_PARKED))
		return;

	const struct task_runs *parked = bpf_map_lookup_elem(&kwork_parked, &tid);

	*mark &= MARK_LIFE;
	if (!parked)
		return;
	hit->cpu->task = *parked;
	for (int slot = 0; slot < TASK_SLOTS; slot++)
		hit->cpu->task.slots[slot].mark = hit->unclaimed;
	bpf_map_delete_elem(&kwork_parked, &tid);
}

INLINE uint64_t interrupted_ns(const struct cpu_probes *cpu)
{
	return cpu->claims[IN_SOFTIRQ].ns + cpu->claims[IN_HARDIRQ].ns;
}

INLINE uint64_t claimed_in_interval(const struct hit *hit, const struct claims *claims)
{
	return claims->interval == hit->interval ? claims->ns - claims->ns_before_interval : 0;
}

INLINE void check_slice(const struct hit *hit)
{
	struct row_key key = { .number = (uint32_t)bpf_get_current_pid_tgid(),
			       .cpu = (uint16_t)hit->cpu_number,
			       .table = ROW_TASK };
	uint64_t name[TASK_NAME_SIZE / 8];

	bpf_get_current_comm(name, sizeof(name));
	check_limits(hit, &key, hit->cpu->slice_start, name);
}

/*
 * Credits the leaving task with its time in this interval. What it had of earlier ones is what
 * they lack to be full, and the recorder works that out.
 */
INLINE void end_slice(const struct hit *hit)
{
	const struct cpu_probes *cpu = hit->cpu;
	uint64_t start = hit->control->start, from = cpu->slice_start;
	uint64_t interval_start = start + hit->interval * hook.interval_ns;
	uint64_t interrupted = interrupted_ns(cpu) - cpu->interrupted_before_slice;
	struct row_key key = { .table = ROW_LAST_HOLDER };
	bool is_whole_slice = from >= start && cpu->tid;

	if (from < interval_start) {
		key.interval = from > start ? (uint32_t)((from - start) / hook.interval_ns) : 0;
		if (hit->interval)
			find_own_row(hit, &key);
		from = interval_start;
		interrupted = claimed_in_interval(hit, &cpu->claims[IN_SOFTIRQ]) +
			      claimed_in_interval(hit, &cpu->claims[IN_HARDIRQ]);
	}
	key.table = ROW_TASK;
	key.interval = hit->interval;
	key.is_long = is_whole_slice && is_long_span(hit, cpu->slice_start);

	struct row_sums *row = find_own_row(hit, &key);

	if (row && hit->now - from > interrupted)
		row->held += hit->now - from - interrupted;
	if (row && is_whole_slice)
		add_span(hit, row, cpu->slice_start);
	if (hook.limit_count && is_whole_slice)
		check_slice(hit);
}

INLINE void follow_switch(const struct hit *hit, uint32_t next)
{
	struct cpu_probes *cpu = hit->cpu;

	cpu->interrupted_before_slice = interrupted_ns(cpu);
	ONCE(cpu->slice_start) = hit->now;
	ONCE(cpu->is_named) = false;
	ONCE(cpu->tid) = next;
}

INLINE void on_switch(struct hit *hit)
{
	struct cpu_probes *cpu = hit->cpu;
	uint32_t next = (uint32_t)read_spot(hit, &hook.key);

	cpu->switches++;
	/* No task leaves a CPU inside a hard irq, so that one's exit was missed. */
	if (cpu->hardirq_depth) {
		drop_run(hit, innermost_hardirq(cpu));
		cpu->hardirq_depth--;
	}
	if (hook.parks_runs) {
		park_runs(hit);
		resume_runs(hit, next);
	}
	if (hook.times_tasks) {
		end_slice(hit);
		follow_switch(hit, next);
	}
	if (hook.times_wakeups) {
		leave_cpu(hit);
		end_wait(hit, next);
	}
}
