/*
 * These patterns say how the kernel and trace-cmd's plugins print the events whose text is not
 * plain key=value, or whose fields the reports rely on.
 *
 * A pattern is text with holes. A hole is {FIELD:KIND}, or {KIND} straight after FIELD=, where
 * KIND is a letter of enum value_kind. A ~ stands for any number of blanks. More key=value pairs
 * may follow what a pattern matches.
 */
#include <stdio.h>

#include "formats/text/types.h"

#define PREV "prev_comm={c} prev_pid={d} prev_prio={d} prev_state={t}"
#define NEXT "next_comm={c} next_pid={d} next_prio={d}"
#define PLUGIN_TASK "{comm:c}:{pid:d} [{prio:d}]"
#define NOISE "start {start:n} duration {duration:d} ns"
#define BLOCK_KIND "{dev:v} {rwbs:w} "
#define BLOCK_RANGE "{sector:d} + {nr_sector:d}"
#define BLOCK_NEW_REQUEST BLOCK_KIND "{bytes:d} ({cmd:s}) " BLOCK_RANGE
#define BLOCK_REQUEST BLOCK_KIND "({cmd:s}) " BLOCK_RANGE
#define BLOCK_REMAP BLOCK_KIND BLOCK_RANGE " <- ({old_dev:v}) {old_sector:d}"

/* The last pattern of each has only the fields that a line must have. */
static const struct event_patterns known[] = {
	{ " irq_handler_entry ", .patterns = { "irq={d} name={s}" } },
	{ " irq_handler_exit ", .patterns = { "irq={d} ret={h}" } },
	{ " softirq_raise softirq_entry softirq_exit ",
	  .patterns = { "vec={d} [action={a}]", "vec={d}" } },
	{ " tasklet_entry tasklet_exit ",
	  .patterns = { "tasklet={f} function={func:f}", "tasklet={f} func={f}" } },
	{ " workqueue_queue_work ",
	  .patterns = { "work struct={work:p} function={f} workqueue={s} req_cpu={d} cpu={d}",
			"work={p} function={f}" } },
	{ " workqueue_activate_work workqueue_execute_start workqueue_execute_end ",
	  .patterns = { "work struct {work:p}: function {function:f}",
			"work struct {work:p} function={f}", "work struct {work:p}" } },
	{ " sched_switch ",
	  .patterns = { PREV " ==> " NEXT, PREV " " NEXT,
			"{prev_comm:c}:{prev_pid:d} [{prev_prio:d}] {prev_state:t} ==> "
			"{next_comm:c}:{next_pid:d} [{next_prio:d}]" } },
	{ " sched_waking sched_wakeup sched_wakeup_new ",
	  .patterns = { PLUGIN_TASK " CPU:{target_cpu:d}",
			PLUGIN_TASK " success={d} CPU:{target_cpu:d}",
			PLUGIN_TASK "<CANT FIND FIELD success> CPU:{target_cpu:d}",
			"comm={c} pid={d} prio={d}" } },
	{ " sched_migrate_task ",
	  .patterns = { "comm={c} pid={d} prio={d} orig_cpu={d} dest_cpu={d}" } },
	{ " sched_stat_runtime ",
	  .patterns = { "comm={c} pid={d} runtime={d} [ns]", "comm={c} pid={d} runtime={d}" } },
	{ " sched_process_exit sched_process_free sched_process_wait sched_process_hang "
	  "sched_wait_task sched_pi_setprio sched_kthread_stop sched_stat_wait sched_stat_sleep "
	  "sched_stat_iowait sched_stat_blocked ",
	  .patterns = { "comm={c} pid={d}" } },
	{ " sched_process_fork ",
	  .patterns = { "comm={parent_comm:c} pid={parent_pid:d} child_comm={c} child_pid={d}",
			"parent_comm={c} parent_pid={d} child_comm={c} child_pid={d}" } },
	{ " sched_process_exec ", .patterns = { "filename={s} pid={d} old_pid={d}" } },
	{ " sched_blocked_reason ", .patterns = { "pid={d} iowait={d} caller={f}", "pid={d}" } },
	{ " task_rename ", .patterns = { "pid={d} oldcomm={c} newcomm={c} oom_score_adj={d}",
					 "oldcomm={c} newcomm={c} oom_score_adj={d}" } },
	{ " task_newtask ", .patterns = { "pid={d} comm={c} clone_flags={x} oom_score_adj={d}" } },
	{ " suspend_resume ", .patterns = { "{action:s}[{val:d}] {start:b}" }, .keeps_text = true },
	{ " cpuhp_enter cpuhp_multi_enter ",
	  .patterns = { "cpu: {cpu:d} target: {target:d} step: {idx:d} ({fun:s})" },
	  .keeps_text = true },
	{ " cpuhp_exit ",
	  .patterns = { "cpu: {cpu:d}  state: {state:d} step: {idx:d} ret: {ret:d}" },
	  .keeps_text = true },
	{ " hcall_entry ", .patterns = { "opcode={d}" } },
	{ " hcall_exit ", .patterns = { "opcode={d} retval={d}" } },
	{ " kvm_hcall_enter ", .patterns = { "VCPU {vcpu_id:d}: hcall={req:f} "
					     "GPR4-7={gpr4:x},{gpr5:x},{gpr6:x},{gpr7:x}" } },
	{ " kvm_hcall_exit ", .patterns = { "VCPU {vcpu_id:d}: ret={r} hcall_rc={e}" } },
	{ " kvm_hypercall ", .patterns = { "nr {nr:x} a0 {a0:x} a1 {a1:x} a2 {a2:x} a3 {a3:x}" } },
	{ " timer_interrupt_entry timer_interrupt_exit doorbell_entry doorbell_exit ",
	  .patterns = { "pt_regs={regs:p}" } },
	{ " ipi_entry ipi_exit ", .patterns = { "({reason:s})" } },
	{ " nmi_handler ",
	  .patterns = { "{handler:f}() delta_ns: {delta_ns:d} handled: {handled:d}" } },
	{ " timer_init timer_start timer_cancel timer_expire_entry timer_expire_exit ",
	  .patterns = { "timer={p} function={f}", "timer={p}" } },
	{ " hrtimer_init hrtimer_setup hrtimer_start hrtimer_cancel hrtimer_expire_entry "
	  "hrtimer_expire_exit ",
	  .patterns = { "hrtimer={p} function={f} now={d}", "hrtimer={p} function={f} expires={d}",
			"hrtimer={p}" } },
	{ " sys_enter ", .patterns = { "NR {id:d} ({args:s})" } },
	{ " sys_exit ", .patterns = { "NR {id:d} = {ret:d}" } },
	{ " sys_exit_* ", .patterns = { "{ret:d}", "" }, .keeps_text = true },
	{ " contention_begin ", .patterns = { "{lock_addr:p} (flags={k})" }, .keeps_text = true },
	{ " contention_end ", .patterns = { "{lock_addr:p} (ret={d})" }, .keeps_text = true },
	{ " contended_release ", .patterns = { "{lock_addr:p}" }, .keeps_text = true },
	{ " block_rq_insert block_rq_issue block_rq_merge block_io_start block_io_done ",
	  .patterns = { BLOCK_NEW_REQUEST " [{comm:c}]", BLOCK_NEW_REQUEST " {ioprio:?} [{comm:c}]",
			BLOCK_NEW_REQUEST },
	  .keeps_text = true },
	{ " block_rq_complete block_rq_requeue block_rq_error ",
	  .patterns = { BLOCK_REQUEST " [{error:d}]", BLOCK_REQUEST " {ioprio:?} [{error:d}]",
			BLOCK_REQUEST },
	  .keeps_text = true },
	{ " block_bio_queue block_bio_backmerge block_bio_frontmerge block_getrq ",
	  .patterns = { BLOCK_KIND BLOCK_RANGE " [{comm:c}]", BLOCK_KIND BLOCK_RANGE },
	  .keeps_text = true },
	{ " block_bio_complete ",
	  .patterns = { BLOCK_KIND BLOCK_RANGE " [{error:d}]", BLOCK_KIND BLOCK_RANGE },
	  .keeps_text = true },
	{ " block_bio_remap block_rq_remap ",
	  .patterns = { BLOCK_REMAP " {nr_bios:d}", BLOCK_REMAP }, .keeps_text = true },
	{ " print bprint bputs ",
	  .patterns = { "ip={f} buf={s}", "ip={f} ({address:x}) buf={s}", "{ip:f}: {buf:s}",
			"{ip:f} <{address:x}>: {buf:s}", "{buf:s}" } },
	{ " funcgraph_entry fgraph_retaddr_entry ",
	  .patterns = { "--> {func:f} ({depth:d})", "--> {func:f}", "func={f}" } },
	{ " funcgraph_exit ",
	  .patterns = { "<-- {func:f} ({depth:d}) (start: {calltime:x}  end: {rettime:x})",
			"<-- {func:f}", "func={f}" } },
	{ " timerlat ",
	  .patterns = { "#{seqnum:d}~context {context:l} timer_latency {timer_latency:d} ns",
			"seq:{seqnum:d}\tcontext:{context:l}\ttimer_latency:{timer_latency:d}" } },
	{ " osnoise ",
	  .patterns = { "{runtime:d} {noise:d} {available:w} {max_sample:d} {hw_count:d} "
			"{nmi_count:d} {irq_count:d} {softirq_count:d} {thread_count:d}",
			"noise:{noise:d}\tmax_sample:{max_sample:d}\thw:{hw_count:d}\tnmi:{nmi_"
			"count:d}"
			"\tirq:{irq_count:d}\tsoftirq:{softirq_count:d}\tthread:{thread_count:"
			"d}" } },
	{ " irq_noise ", .patterns = { "{desc:s}:{vector:d} " NOISE }, .keeps_text = true },
	{ " softirq_noise ", .patterns = { "{name:w}:{vector:d} " NOISE, NOISE },
	  .keeps_text = true },
	{ " thread_noise ", .patterns = { "{comm:c}:{pid:d} " NOISE }, .keeps_text = true },
	{ " nmi_noise ", .patterns = { NOISE }, .keeps_text = true },
	{ " sample_threshold ", .patterns = { NOISE " interference {interference:d}" },
	  .keeps_text = true },
	{ " tracing_mark_write ", .patterns = { "{buf:s}" } },
	{ " function ",
	  .patterns = { "ip={f} parent_ip={f}", "{ip:f} <-- {parent_ip:f}",
			"{ip:f} <-{parent_ip:f}", "{ip:f}({args:s}) <-{parent_ip:f}", "{ip:f}" } },
};

const struct event_patterns *patterns_of(const char *event)
{
	char word[64];

	/* Each syscall has an exit of its own, and all are printed alike. */
	if (after_prefix(event, "sys_exit_"))
		event = "sys_exit_*";
	if (snprintf(word, sizeof(word), " %s ", event) >= (int)sizeof(word))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (strstr(known[i].events, word))
			return &known[i];
	return NULL;
}
