/*
 * Times tasks' waits for a CPU, by the rules of the analyzer's model/trackers/waits.c.
 *
 * A wakeup or a preemption puts the wait's start in a map under the task's tid, and the switch to
 * the task takes it out. A wakeup from within an hrtimer also notes when that timer expired.
 *
 *   time    90             100       150          300             420
 *   event   timer expires  waking A  switch to A  A is preempted  switch to A
 *   rows                             ROW_WAKEUP:                  ROW_PREEMPTION: 120
 *                                    60 and 50
 *
 * A wakeup may catch a task that is still on a CPU. That leaves a start in the map, which is
 * dropped or put right when the task leaves the CPU.
 *
 * To add to a hash table and delete from it would cost more than all the rest of a switch. So a
 * wait is kept in an array, and spills into a hash table only if another task's wait has its slot.
 */
#pragma once

#include "record/bpf/kernel/runs.h"

/* A preempted task has only higher bits set. */
#define SLEEPING_STATES 0xff
/* A waker that catches a task going to sleep holds on until it is off the CPU, which is soon. */
#define LONGEST_EARLY_WAKEUP 1000000

INLINE struct wait_slot *slot_of_task(uint32_t tid)
{
	uint32_t index = tid % WAIT_SLOTS;

	return tid ? bpf_map_lookup_elem(&kwork_waits, &index) : NULL;
}

INLINE struct open_wait *find_wait(struct wait_slot *slot, uint32_t tid)
{
	if (slot->wait.tid == tid)
		return &slot->wait;
	return slot->has_spilled ? bpf_map_lookup_elem(&kwork_spilled, &tid) : NULL;
}

/* @open is the task's earlier wait, or NULL. */
INLINE void put_wait(const struct hit *hit, struct wait_slot *slot, struct open_wait *open,
		     const struct open_wait *wait)
{
	if (open) {
		*open = *wait;
	} else if (!slot->wait.tid) {
		slot->wait = *wait;
	} else {
		slot->has_spilled = true;
		put(hit, &kwork_spilled, &wait->tid, wait);
	}
}

INLINE void drop_wait(struct wait_slot *slot, uint32_t tid)
{
	if (slot->wait.tid == tid)
		slot->wait.tid = 0;
	else
		bpf_map_delete_elem(&kwork_spilled, &tid);
}

/* Gives the expiry of the hrtimer whose function is running, or else the time now. */
INLINE uint64_t expiry_behind(const struct hit *hit)
{
	struct cpu_probes *cpu = hit->cpu;
	const struct open_run *run =
		cpu->hardirq_depth ? innermost_hardirq(cpu) : &cpu->task.slots[SLOT_CALLBACK];

	return run->start && run->expiry ? run->expiry : hit->now;
}

INLINE void on_waking(const struct hit *hit)
{
	uint32_t tid = (uint32_t)read_spot(hit, &hook.key);
	struct wait_slot *slot = slot_of_task(tid);

	if (!slot)
		return;

	struct open_wait *open = find_wait(slot, tid);

	/* A task that was preempted on its way to sleep is woken in its queue, and waits on. */
	if (open && open->kind == WAIT_PREEMPTED)
		return;

	const struct open_wait wait = { hit->now, expiry_behind(hit), tid,
					(uint16_t)read_spot(hit, &hook.number), WAIT_WOKEN };

	put_wait(hit, slot, open, &wait);
}

INLINE void leave_cpu(const struct hit *hit)
{
	uint32_t tid = (uint32_t)bpf_get_current_pid_tgid();
	struct wait_slot *slot = slot_of_task(tid);

	if (!slot)
		return;

	struct open_wait *early = find_wait(slot, tid);
	bool sleeps = read_spot(hit, &hook.result) & SLEEPING_STATES;

	if (!sleeps && hook.times_preemptions) {
		const struct open_wait wait = { hit->now, hit->now, tid, (uint16_t)hit->cpu_number,
						WAIT_PREEMPTED };

		put_wait(hit, slot, early, &wait);
		return;
	}
	if (!early)
		return;
	if (!sleeps || early->kind != WAIT_WOKEN ||
	    hit->now - early->start > LONGEST_EARLY_WAKEUP) {
		drop_wait(slot, tid);
		return;
	}
	/* A task that was woken on its way to sleep waits from now, unless it is woken again. */
	if (early->expiry == early->start)
		early->expiry = hit->now;
	early->start = hit->now;
	early->kind = WAIT_WOKEN_EARLY;
}

INLINE void end_wait(const struct hit *hit, uint32_t tid)
{
	struct wait_slot *slot = slot_of_task(tid);
	const struct open_wait *open = slot ? find_wait(slot, tid) : NULL;

	if (!open)
		return;

	uint64_t start = open->start, expiry = open->expiry, name[TASK_NAME_SIZE / 8] = { 0 };
	struct row_key key = { .interval = hit->interval,
			       .number = tid,
			       .tid = tid,
			       .cpu = (uint16_t)hit->cpu_number,
			       .table = open->kind == WAIT_PREEMPTED ? ROW_PREEMPTION : ROW_WAKEUP,
			       .life = life_of(tid) };

	drop_wait(slot, tid);
	if (start > hit->now)
		return;
	add_from_both(hit, &key, expiry, start);
	if (!hook.limit_count)
		return;
	read_string(hit, &hook.task_name, name, sizeof(name));
	check_limits(hit, &key, start, name);
}
