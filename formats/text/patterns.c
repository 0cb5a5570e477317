#include "formats/text/patterns.h"

#include <stdio.h>

#define PREV "prev_comm={c} prev_pid={d} prev_prio={d} prev_state={t}"
#define NEXT "next_comm={c} next_pid={d} next_prio={d}"
#define PLUGIN_TASK "{comm:c}:{pid:d} [{prio:d}]"

/* The last pattern of each has only the fields that a line must have. */
static const struct {
	const char *events; /* with a space before and after each */
	const char *patterns[MOST_PATTERNS + 1];
} known[] = {
	{ " irq_handler_entry ", { "irq={d} name={s}" } },
	{ " irq_handler_exit ", { "irq={d} ret={h}" } },
	{ " softirq_raise softirq_entry softirq_exit ", { "vec={d} [action={a}]", "vec={d}" } },
	{ " tasklet_entry tasklet_exit ",
	  { "tasklet={f} function={func:f}", "tasklet={f} func={f}" } },
	{ " workqueue_queue_work ",
	  { "work struct={work:p} function={f} workqueue={s} req_cpu={d} cpu={d}",
	    "work={p} function={f}" } },
	{ " workqueue_activate_work workqueue_execute_start workqueue_execute_end ",
	  { "work struct {work:p}: function {function:f}", "work struct {work:p} function={f}",
	    "work struct {work:p}" } },
	{ " sched_switch ",
	  { PREV " ==> " NEXT, PREV " " NEXT,
	    "{prev_comm:c}:{prev_pid:d} [{prev_prio:d}] {prev_state:t} ==> "
	    "{next_comm:c}:{next_pid:d} [{next_prio:d}]" } },
	{ " sched_waking sched_wakeup sched_wakeup_new ",
	  { PLUGIN_TASK " CPU:{target_cpu:d}", PLUGIN_TASK " success={d} CPU:{target_cpu:d}",
	    PLUGIN_TASK "<CANT FIND FIELD success> CPU:{target_cpu:d}",
	    "comm={c} pid={d} prio={d}" } },
	{ " sched_migrate_task ", { "comm={c} pid={d} prio={d} orig_cpu={d} dest_cpu={d}" } },
	{ " sched_stat_runtime ",
	  { "comm={c} pid={d} runtime={d} [ns]", "comm={c} pid={d} runtime={d}" } },
	{ " sched_process_exit sched_process_free sched_process_wait sched_process_hang "
	  "sched_wait_task sched_pi_setprio sched_kthread_stop sched_stat_wait sched_stat_sleep "
	  "sched_stat_iowait sched_stat_blocked ",
	  { "comm={c} pid={d}" } },
	{ " sched_process_fork ",
	  { "comm={parent_comm:c} pid={parent_pid:d} child_comm={c} child_pid={d}",
	    "parent_comm={c} parent_pid={d} child_comm={c} child_pid={d}" } },
	{ " sched_process_exec ", { "filename={s} pid={d} old_pid={d}" } },
	{ " sched_blocked_reason ", { "pid={d} iowait={d} caller={f}", "pid={d}" } },
	{ " task_rename ",
	  { "pid={d} oldcomm={c} newcomm={c} oom_score_adj={d}",
	    "oldcomm={c} newcomm={c} oom_score_adj={d}" } },
	{ " task_newtask ", { "pid={d} comm={c} clone_flags={x} oom_score_adj={d}" } },
	{ " hcall_entry ", { "opcode={d}" } },
	{ " hcall_exit ", { "opcode={d} retval={d}" } },
	{ " kvm_hcall_enter ",
	  { "VCPU {vcpu_id:d}: hcall={req:f} GPR4-7={gpr4:x},{gpr5:x},{gpr6:x},{gpr7:x}" } },
	{ " kvm_hcall_exit ", { "VCPU {vcpu_id:d}: ret={r} hcall_rc={d}" } },
	{ " kvm_hypercall ", { "nr {nr:x} a0 {a0:x} a1 {a1:x} a2 {a2:x} a3 {a3:x}" } },
	{ " timer_interrupt_entry timer_interrupt_exit doorbell_entry doorbell_exit ",
	  { "pt_regs={regs:p}" } },
	{ " ipi_entry ipi_exit ", { "({reason:s})" } },
	{ " nmi_handler ", { "{handler:f}() delta_ns: {delta_ns:d} handled: {handled:d}" } },
	{ " timer_init timer_start timer_cancel timer_expire_entry timer_expire_exit ",
	  { "timer={p} function={f}", "timer={p}" } },
	{ " hrtimer_init hrtimer_setup hrtimer_start hrtimer_cancel hrtimer_expire_entry "
	  "hrtimer_expire_exit ",
	  { "hrtimer={p} function={f} now={d}", "hrtimer={p} function={f} expires={d}",
	    "hrtimer={p}" } },
	{ " sys_enter ", { "NR {id:d} ({args:s})" } },
	{ " sys_exit ", { "NR {id:d} = {ret:d}" } },
	{ " print bprint bputs ", { "ip={f} buf={s}", "{ip:f}: {buf:s}", "{buf:s}" } },
	{ " tracing_mark_write ", { "{buf:s}" } },
	{ " function ",
	  { "ip={f} parent_ip={f}", "{ip:f} <-- {parent_ip:f}", "{ip:f} <-{parent_ip:f}",
	    "{ip:f}({args:s}) <-{parent_ip:f}", "{ip:f}" } },
};

const char *const *patterns_of(struct substring event)
{
	char word[64];

	if (substring_size(event) > sizeof(word) - 3)
		return NULL;
	snprintf(word, sizeof(word), " %.*s ", (int)substring_size(event), event.start);
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (strstr(known[i].events, word))
			return known[i].patterns;
	return NULL;
}
