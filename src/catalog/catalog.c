#include "catalog/catalog.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define RULES(...)                                                                                 \
	.rules = (const struct span_rule[]){ __VA_ARGS__ },                                        \
	.rule_count = ARRAY_SIZE(((const struct span_rule[]){ __VA_ARGS__ }))
#define MORE_EVENTS(...) .more_events = ((const char *const[]){ __VA_ARGS__, NULL })

/* In kvm_hcall_exit's `ret`, this says that user space will finish the call. */
#define RESUME_HOST 2

static const struct named_number softirq_names[] = {
	{ 0, "HI" },	  { 1, "TIMER" },    { 2, "NET_TX" },  { 3, "NET_RX" },
	{ 4, "BLOCK" },	  { 5, "IRQ_POLL" }, { 6, "TASKLET" }, { 7, "SCHED" },
	{ 8, "HRTIMER" }, { 9, "RCU" },	     { 0, NULL },
};

const struct work_class catalog[] = {
	{ "irq", "", KIND_WORK, LEVEL_HARDIRQ, .is_default = true,
	  RULES({ "irq:irq_handler_entry", "irq:irq_handler_exit", .key = "irq", .number = "irq",
		  .name_field = "name", .result = "ret" }) },

	{ "softirq", "(s)", KIND_WORK, LEVEL_SOFTIRQ, .is_default = true,
	  RULES({ "irq:softirq_entry", "irq:softirq_exit", "irq:softirq_raise",
		  .raise_rule = RAISE_FIRST_ON_CPU, .key = "vec", .number = "vec",
		  .number_names = softirq_names }) },

	{ "workqueue", "(w)", KIND_WORK, LEVEL_TASK, .is_default = true,
	  MORE_EVENTS("workqueue:workqueue_queue_work"),
	  RULES({ "workqueue:workqueue_execute_start", "workqueue:workqueue_execute_end",
		  "workqueue:workqueue_activate_work", SCOPE_TASK, .raise_rule = RAISE_LATEST,
		  .key = "work", .function = "function" }) },

	{ "task", "", KIND_TASK, .recorder_name = "sched",
	  MORE_EVENTS("sched:sched_switch", "sched:sched_waking|sched:sched_wakeup",
		      "sched:sched_wakeup_new", "sched:sched_migrate_task",
		      "sched:sched_process_fork", "sched:sched_process_exec",
		      "sched:sched_process_exit", "task:task_newtask", "task:task_rename",
		      "sched:sched_pi_setprio", "cpuhp:cpuhp_enter", "power:suspend_resume",
		      "cgroup:cgroup_attach_task") },

	{ "wakeup", "", KIND_WAKEUP, .recorder_name = "sched" },

	{ "hcall", "", KIND_HCALL,
	  RULES({ "powerpc:hcall_entry", "powerpc:hcall_exit", .repeat = REPEAT_NESTS,
		  .key = "opcode", .number = "opcode", .number_names = papr_hcalls,
		  .result = "retval" },
		{ "kvm_hv:kvm_hcall_enter", "kvm_hv:kvm_hcall_exit", .scope = SCOPE_TASK,
		  .number = "req", .number_names = papr_hcalls, .result = "hcall_rc",
		  .no_result_if = { "ret", RESUME_HOST }, .host_class = "kvm_hcall" },
		{ "kvm:kvm_hypercall", .number = "nr", .number_names = kvm_hypercalls,
		  .host_class = "kvm_hypercall" }) },

	{ "vector", "(v)", KIND_WORK, LEVEL_HARDIRQ,
	  RULES({ "irq_vectors:*_entry", "irq_vectors:*_exit", .key = "vector",
		  .number = "vector" },
		{ .begin = "powerpc:timer_interrupt_entry", .end = "powerpc:timer_interrupt_exit" },
		{ .begin = "powerpc:doorbell_entry", .end = "powerpc:doorbell_exit" },
		{ "ipi:ipi_entry", "ipi:ipi_exit", .name_field = "reason" }) },

	{ "nmi", "(n)", KIND_WORK, LEVEL_HARDIRQ,
	  RULES({ .end = "nmi:nmi_handler",
		  .duration = "delta_ns",
		  .function = "handler",
		  .result = "handled" }) },

	{ "tasklet", "(tl)", KIND_WORK, LEVEL_SOFTIRQ,
	  RULES({ "irq:tasklet_entry", "irq:tasklet_exit", .key = "tasklet", .function = "func",
		  .function_is_argument = true }) },

	{ "timer", "(t)", KIND_WORK, LEVEL_SOFTIRQ,
	  RULES({ "timer:timer_expire_entry", "timer:timer_expire_exit", .key = "timer",
		  .function = "function" }) },

	{ "hrtimer", "(h)", KIND_WORK, LEVEL_SOFTIRQ,
	  RULES({ "timer:hrtimer_expire_entry", "timer:hrtimer_expire_exit", "timer:hrtimer_start",
		  .raise_rule = RAISE_EXPIRY, .key = "hrtimer", .function = "function" }) },

	{ "syscall", "(sys)", KIND_SPAN, .sums_over_cpus = true, .has_tracker = true,
	  MORE_EVENTS("sched:sched_process_fork", "sched:sched_process_exec",
		      "sched:sched_process_exit"),
	  RULES({ "raw_syscalls:sys_enter", "raw_syscalls:sys_exit", .scope = SCOPE_TASK },
		{ "syscalls:sys_enter_*", "syscalls:sys_exit_*", .scope = SCOPE_TASK,
		  .is_only_read = true }) },

	{ "block", "(b)", KIND_SPAN, .sums_over_cpus = true, .is_recorded_by_default = true,
	  .has_tracker = true,
	  MORE_EVENTS("block:block_rq_requeue", "block:block_bio_remap", "block:block_rq_remap",
		      "block:block_bio_complete"),
	  RULES({ "block:block_rq_issue", "block:block_rq_complete", "block:block_bio_queue",
		  .scope = SCOPE_GLOBAL },
		{ "block:block_rq_issue", "block:block_rq_complete", "block:block_rq_insert",
		  .scope = SCOPE_GLOBAL, .is_only_read = true },
		{ "block:block_bio_queue", "block:block_bio_complete", .scope = SCOPE_GLOBAL,
		  .is_only_read = true }) },

	{ "lock", "(l)", KIND_SPAN, .sums_over_cpus = true, .has_tracker = true,
	  MORE_EVENTS("lock:contended_release"),
	  RULES({ "lock:contention_begin", "lock:contention_end", .scope = SCOPE_TASK }) },

	{ "reclaim", "(r)", KIND_SPAN, .sums_over_cpus = true, .is_recorded_by_default = true,
	  RULES({ "vmscan:mm_vmscan_direct_reclaim_begin", "vmscan:mm_vmscan_direct_reclaim_end",
		  .scope = SCOPE_TASK, .name = "direct", .result = "nr_reclaimed" },
		{ "vmscan:mm_vmscan_memcg_reclaim_begin", "vmscan:mm_vmscan_memcg_reclaim_end",
		  .scope = SCOPE_TASK, .name = "cgroup", .result = "nr_reclaimed" },
		{ "vmscan:mm_vmscan_node_reclaim_begin", "vmscan:mm_vmscan_node_reclaim_end",
		  .scope = SCOPE_TASK, .name = "node", .result = "nr_reclaimed" },
		{ "compaction:mm_compaction_begin", "compaction:mm_compaction_end",
		  .scope = SCOPE_TASK, .name = "compaction" }) },

	{ "cstate", "(c)", KIND_SPAN, .has_tracker = true,
	  RULES({ .end = "power:cpu_idle", .scope = SCOPE_GLOBAL }) },

	{ "kvm", "(k)", KIND_SPAN, .sums_over_cpus = true, .has_tracker = true,
	  RULES({ "kvm:kvm_exit", "kvm:kvm_entry", .scope = SCOPE_TASK },
		{ "kvm_hv:kvm_guest_exit", "kvm_hv:kvm_guest_enter", .scope = SCOPE_TASK }) },

	{ "function", "(f)", KIND_SPAN, .sums_over_cpus = true, .has_tracker = true,
	  RULES({ "ftrace:funcgraph_entry", "ftrace:funcgraph_exit", .scope = SCOPE_TASK,
		  .repeat = REPEAT_NESTS, .sums_recursion_once = true },
		/* Text may have only entries, and with tracing_thresh there are only exits. */
		{ .end = "ftrace:funcgraph_entry", .is_only_read = true },
		{ .end = "ftrace:fgraph_retaddr_entry", .is_only_read = true },
		{ .end = "ftrace:funcgraph_exit", .is_only_read = true }) },

	/* markers.c pairs a thread's sections, then those with a cookie, and those on a track. */
	{ "marker", "(m)", KIND_SPAN, .sums_over_cpus = true, .is_recorded_by_default = true,
	  .has_tracker = true,
	  RULES({ .end = "ftrace:print", .scope = SCOPE_TASK, .repeat = REPEAT_NESTS },
		{ .end = "ftrace:print", .scope = SCOPE_GLOBAL, .is_only_read = true },
		{ .end = "ftrace:print",
		  .scope = SCOPE_GLOBAL,
		  .repeat = REPEAT_NESTS,
		  .is_only_read = true },
		{ .end = "ftrace:tracing_mark_write", .is_only_read = true },
		{ .end = "ftrace:bprint", .is_only_read = true },
		{ .end = "ftrace:bputs", .is_only_read = true }) },

	{ "timerlat", "(lat)", KIND_SPAN, .has_tracker = true,
	  RULES({ .end = "ftrace:timerlat" },
		{ .end = "osnoise:timerlat_sample", .is_only_read = true }) },

	{ "osnoise", "(o)", KIND_SPAN,
	  RULES({ .end = "osnoise:irq_noise",
		  .duration = "duration",
		  .name_field = "desc",
		  .number = "vector" },
		{ .end = "osnoise:softirq_noise",
		  .duration = "duration",
		  .number = "vector",
		  .number_names = softirq_names },
		{ .end = "osnoise:thread_noise", .duration = "duration", .name_field = "comm" },
		{ .end = "osnoise:nmi_noise", .duration = "duration", .name = "nmi" }) },

	/* --pair adds a copy of this row at run time, with the user's rules. */
	{ PAIR_CLASS, "(p)", .kind = KIND_SPAN },
};

const size_t catalog_size = ARRAY_SIZE(catalog);

_Static_assert(ARRAY_SIZE(catalog) <= MOST_CLASSES, "a list of classes must have room for all");

const struct work_class *class_find(const char *name)
{
	FOR_EACH_CLASS(class)
		if (!strcmp(class->name, name) || !strcmp(class_recorder_name(class), name))
			return class;
	return NULL;
}

bool class_has_runtime(const struct work_class *class)
{
	return class->kind != KIND_WAKEUP;
}

bool class_has_delay(const struct work_class *class)
{
	FOR_EACH_RULE(rule, class)
		if (rule->raise)
			return true;
	return class->kind == KIND_TASK || class->kind == KIND_WAKEUP;
}

const char *class_recorder_name(const struct work_class *class)
{
	return class->recorder_name ? class->recorder_name : class->name;
}

const char *class_event(const struct work_class *class, size_t index)
{
	for (const char *const *more = class->more_events; more && *more; more++)
		if (!index--)
			return *more;
	FOR_EACH_RULE(rule, class) {
		const char *events[] = { rule->raise, rule->begin, rule->end };

		if (rule->host_class || rule->is_only_read)
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(events); i++)
			if (events[i] && !index--)
				return events[i];
	}
	return NULL;
}

bool catalog_has_event(const char *tracepoint)
{
	const char *pattern;
	char copy[128];

	FOR_EACH_CLASS(class) {
		for (size_t i = 0; (pattern = class_event(class, i)); i++) {
			snprintf(copy, sizeof(copy), "%s", pattern);
			for (char *choices = copy; choices;)
				if (!fnmatch(strsep(&choices, "|"), tracepoint, 0))
					return true;
		}
	}
	return false;
}
