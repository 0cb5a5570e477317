/* The one BPF function. `hook` says what each copy of it does. */
#include "record/bpf/kernel/hcalls.h"

/* Reading kernel memory is open only to programs whose licence the kernel knows as GPL's equal. */
char licence[] SEC("license") = "Dual MIT/GPL";

/* Any other result would hide the event from all other users of the tracepoint's perf events. */
#define PASS_EVENT_ON 1

INLINE uint64_t claimed_ns(struct cpu_probes *cpu)
{
	return ONCE(cpu->claims[IN_TASK].ns) + ONCE(cpu->claims[IN_SOFTIRQ].ns) +
	       ONCE(cpu->claims[IN_HARDIRQ].ns);
}

/*
 * The time and the claims must be of one moment, so it starts again if an interrupt came between.
 */
INLINE void read_clocks(struct hit *hit)
{
	for (int attempt = 0; attempt < 3; attempt++) {
		uint64_t claimed = claimed_ns(hit->cpu);

		hit->now = bpf_ktime_get_ns();
		hit->unclaimed = hit->now - claimed;
		if (claimed == claimed_ns(hit->cpu))
			break;
	}
}

INLINE void handle(struct hit *hit)
{
	uint8_t role = hook.role;

	if (role == ROLE_RAISE)
		on_raise(hit);
	else if (role == ROLE_ENTRY)
		on_entry(hit);
	else if (role == ROLE_EXIT)
		on_exit(hit);
	else if (role == ROLE_WHOLE_RUN)
		on_whole_run(hit);
	else if (role == ROLE_HCALL_ENTRY)
		on_hcall_entry(hit);
	else if (role == ROLE_HCALL_EXIT)
		on_hcall_exit(hit);
	else if (role == ROLE_SWITCH)
		on_switch(hit);
	else if (role == ROLE_WAKING)
		on_waking(hit);
	else
		on_birth(hit);
}

INLINE void on_fetch(struct fetch *fetch)
{
	if (fetch->wants_name) {
		const union handler_name *name =
			bpf_map_lookup_elem(&kwork_names, &fetch->key.what);

		if (name) {
			fetch->name = *name;
			fetch->found = true;
		}
		return;
	}

	const struct row_sums *row = bpf_map_lookup_elem(&kwork_rows, &fetch->key);

	if (row) {
		fetch->row = *row;
		fetch->found = bpf_map_delete_elem(&kwork_rows, &fetch->key) == 0;
	}
}

INLINE void observe(struct hit *hit)
{
	read_clocks(hit);

	uint64_t start = ONCE(hit->control->start);

	if (hit->now >= hit->control->stop)
		return;
	if (hook.times_tasks && hook.role == ROLE_ENTRY && !hit->cpu->is_named)
		name_running_task(hit->cpu);
	if (hit->now >= start) {
		hit->interval = (uint32_t)((hit->now - start) / hook.interval_ns);
		handle(hit);
		if (hook.is_spare)
			hit->cpu->rescues++;
	} else if (hook.role == ROLE_SWITCH) {
		follow_switch(hit, (uint32_t)read_spot(hit, &hook.key));
	}
}

/* The loader points these at the kernel's functions, or at nothing. See preemption.h. */
static void (*const preempt_disable)(void) = (void *)CALL_PREEMPT_DISABLE;
static void (*const preempt_enable)(void) = (void *)CALL_PREEMPT_ENABLE;

int kwork_probe(void *event);

SEC("tracepoint")
int kwork_probe(void *event)
{
	uint32_t zero = 0, cpu_number = bpf_get_smp_processor_id();
	struct hit hit = { .event = event, .cpu_number = cpu_number };

	hit.control = bpf_map_lookup_elem(&kwork_control, &zero);
	if (!hit.control)
		return PASS_EVENT_ON;
	if (hook.role == ROLE_FETCH) {
		on_fetch(&hit.control->fetch);
		return 0;
	}
	hit.cpu = bpf_map_lookup_elem(&kwork_cpus, &cpu_number);
	if (!hit.cpu)
		return PASS_EVENT_ON;
	preempt_disable();
	hit.switches = ONCE(hit.cpu->switches);
	if (!hook.is_spare || was_missed(&hit)) {
		observe(&hit);
		if (was_preempted(&hit))
			hit.cpu->preemptions++;
	}
	preempt_enable();
	return PASS_EVENT_ON;
}
