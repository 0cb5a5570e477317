/* The event formats of Linux 6.1, laid out for either word size. Long tables of names are cut. */
#include <stdlib.h>

#include "tests/helper/format.h"

#define PRINT_EVENT_ID 5
/* Above the ids of most real formats, which a script may add beside these. */
#define FIRST_ID 5001

#define STATE_END                                                                                  \
	"(((0x00000000 | 0x00000001 | 0x00000002 | 0x00000004 | 0x00000008 | 0x00000010 | "        \
	"0x00000020 | 0x00000040) + 1) << 1)"

#define BLOCK_FIELDS "u32 dev;u64 sector;unsigned int nr_sector;char rwbs[8];"
#define BLOCK_KIND "REC->dev >> 20, REC->dev & 0xfffff, REC->rwbs, "
#define BLOCK_RANGE "REC->sector, REC->nr_sector, "

/* Events that share their fields, which ';' separates. */
static const struct event_class {
	const char *system;
	const char *names;
	const char *fields;
	const char *print;
} classes[] = {
	{ "irq", "irq_handler_entry", "int irq;__data_loc char[] name",
	  "\"irq=%d name=%s\", REC->irq, __get_str(name)" },
	{ "irq", "irq_handler_exit", "int irq;int ret",
	  "\"irq=%d ret=%s\", REC->irq, REC->ret ? \"handled\" : \"unhandled\"" },
	{ "irq", "softirq_raise softirq_entry softirq_exit", "unsigned int vec",
	  "\"vec=%u [action=%s]\", REC->vec, __print_symbolic(REC->vec, { 0, \"HI\" }, "
	  "{ 1, \"TIMER\" }, { 2, \"NET_TX\" }, { 3, \"NET_RX\" }, { 4, \"BLOCK\" }, "
	  "{ 5, \"IRQ_POLL\" }, { 6, \"TASKLET\" }, { 7, \"SCHED\" }, { 8, \"HRTIMER\" }, "
	  "{ 9, \"RCU\" })" },
	{ "irq", "tasklet_entry tasklet_exit", "void * tasklet;void * func",
	  "\"tasklet=%ps function=%ps\", REC->tasklet, REC->func" },
	{ "workqueue", "workqueue_queue_work",
	  "void * work;void * function;__data_loc char[] workqueue;int req_cpu;int cpu",
	  "\"work struct=%p function=%ps workqueue=%s req_cpu=%d cpu=%d\", REC->work, "
	  "REC->function, __get_str(workqueue), REC->req_cpu, REC->cpu" },
	{ "workqueue", "workqueue_activate_work", "void * work", "\"work struct %p\", REC->work" },
	{ "workqueue", "workqueue_execute_start workqueue_execute_end",
	  "void * work;void * function",
	  "\"work struct %p: function %ps\", REC->work, REC->function" },
	{ "sched", "sched_switch",
	  "char prev_comm[16];pid_t prev_pid;int prev_prio;long prev_state;char next_comm[16];"
	  "pid_t next_pid;int next_prio",
	  "\"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> next_comm=%s next_pid=%d "
	  "next_prio=%d\", REC->prev_comm, REC->prev_pid, REC->prev_prio, "
	  "(REC->prev_state & (" STATE_END " - 1)) ? __print_flags(REC->prev_state & (" STATE_END
	  " - 1), \"|\", { 0x00000001, \"S\" }, { 0x00000002, \"D\" }, { 0x00000004, \"T\" }, "
	  "{ 0x00000008, \"t\" }, { 0x00000010, \"X\" }, { 0x00000020, \"Z\" }, "
	  "{ 0x00000040, \"P\" }, { 0x00000080, \"I\" }) : \"R\", REC->prev_state & " STATE_END
	  " ? \"+\" : \"\", REC->next_comm, REC->next_pid, REC->next_prio" },
	{ "sched", "sched_waking sched_wakeup sched_wakeup_new",
	  "char comm[16];pid_t pid;int prio;int target_cpu",
	  "\"comm=%s pid=%d prio=%d target_cpu=%03d\", REC->comm, REC->pid, REC->prio, "
	  "REC->target_cpu" },
	{ "sched", "sched_migrate_task",
	  "char comm[16];pid_t pid;int prio;int orig_cpu;int dest_cpu",
	  "\"comm=%s pid=%d prio=%d orig_cpu=%d dest_cpu=%d\", REC->comm, REC->pid, REC->prio, "
	  "REC->orig_cpu, REC->dest_cpu" },
	{ "sched", "sched_pi_setprio", "char comm[16];pid_t pid;int oldprio;int newprio",
	  "\"comm=%s pid=%d oldprio=%d newprio=%d\", REC->comm, REC->pid, REC->oldprio, "
	  "REC->newprio" },
	{ "cpuhp", "cpuhp_enter", "unsigned int cpu;int target;int idx;void * fun",
	  "\"cpu: %04u target: %3d step: %3d (%ps)\", REC->cpu, REC->target, REC->idx, REC->fun" },
	{ "power", "suspend_resume", "const char * action;int val;bool start",
	  "\"%s[%u] %s\", REC->action, (unsigned int)REC->val, (REC->start) ? \"begin\" : "
	  "\"end\"" },
	{ "sched", "sched_stat_runtime", "char comm[16];pid_t pid;u64 runtime;u64 vruntime",
	  "\"comm=%s pid=%d runtime=%Lu [ns] vruntime=%Lu [ns]\", REC->comm, REC->pid, "
	  "(unsigned long long)REC->runtime, (unsigned long long)REC->vruntime" },
	{ "sched", "sched_process_fork",
	  "char parent_comm[16];pid_t parent_pid;char child_comm[16];pid_t child_pid",
	  "\"comm=%s pid=%d child_comm=%s child_pid=%d\", REC->parent_comm, REC->parent_pid, "
	  "REC->child_comm, REC->child_pid" },
	{ "sched", "sched_process_exit", "char comm[16];pid_t pid;int prio",
	  "\"comm=%s pid=%d prio=%d\", REC->comm, REC->pid, REC->prio" },
	{ "sched", "sched_process_exec", "__data_loc char[] filename;pid_t pid;pid_t old_pid",
	  "\"filename=%s pid=%d old_pid=%d\", __get_str(filename), REC->pid, REC->old_pid" },
	{ "task", "task_rename", "pid_t pid;char oldcomm[16];char newcomm[16];short oom_score_adj",
	  "\"pid=%d oldcomm=%s newcomm=%s oom_score_adj=%hd\", REC->pid, REC->oldcomm, "
	  "REC->newcomm, REC->oom_score_adj" },
	{ "task", "task_newtask",
	  "pid_t pid;char comm[16];unsigned long clone_flags;short oom_score_adj",
	  "\"pid=%d comm=%s clone_flags=%lx oom_score_adj=%hd\", REC->pid, REC->comm, "
	  "REC->clone_flags, REC->oom_score_adj" },
	{ "powerpc", "hcall_entry", "unsigned long opcode", "\"opcode=%lu\", REC->opcode" },
	{ "powerpc", "hcall_exit", "unsigned long opcode;long retval",
	  "\"opcode=%lu retval=%ld\", REC->opcode, REC->retval" },
	{ "powerpc", "timer_interrupt_entry timer_interrupt_exit", "struct pt_regs * regs",
	  "\"pt_regs=%p\", REC->regs" },
	{ "kvm_hv", "kvm_hcall_enter",
	  "int vcpu_id;unsigned long req;unsigned long gpr4;unsigned long gpr5;"
	  "unsigned long gpr6;unsigned long gpr7",
	  "\"VCPU %d: hcall=%s GPR4-7=0x%lx,0x%lx,0x%lx,0x%lx\", REC->vcpu_id, "
	  "__print_symbolic(REC->req, { 0xE0, \"H_CEDE\" }, { 0xE8, \"H_PROD\" }), REC->gpr4, "
	  "REC->gpr5, REC->gpr6, REC->gpr7" },
	{ "kvm_hv", "kvm_hcall_exit", "int vcpu_id;unsigned long ret;unsigned long hcall_rc",
	  "\"VCPU %d: ret=%s hcall_rc=%s\", REC->vcpu_id, __print_symbolic(REC->ret, "
	  "{ 0, \"RESUME_GUEST\" }, { (1<<1), \"RESUME_HOST\" }), __print_symbolic(REC->ret & "
	  "(1<<1) ? "
	  "9999 : REC->hcall_rc, { 0, \"H_SUCCESS\" }, { 9999, \"H_TOO_HARD\" }, "
	  "{ -4, \"H_PARAMETER\" })" },
	{ "kvm", "kvm_hypercall",
	  "unsigned long nr;unsigned long a0;unsigned long a1;unsigned long a2;unsigned long a3",
	  "\"nr 0x%lx a0 0x%lx a1 0x%lx a2 0x%lx a3 0x%lx\", REC->nr, REC->a0, REC->a1, REC->a2, "
	  "REC->a3" },
	{ "irq_vectors", "local_timer_entry local_timer_exit reschedule_entry reschedule_exit",
	  "int vector", "\"vector=%d\", REC->vector" },
	{ "ipi", "ipi_entry ipi_exit", "const char * reason", "\"(%s)\", REC->reason" },
	{ "nmi", "nmi_handler", "void * handler;s64 delta_ns;int handled",
	  "\"%ps() delta_ns: %lld handled: %d\", REC->handler, REC->delta_ns, REC->handled" },
	{ "timer", "timer_expire_entry",
	  "void * timer;unsigned long now;void * function;unsigned long baseclk",
	  "\"timer=%p function=%ps now=%lu baseclk=%lu\", REC->timer, REC->function, REC->now, "
	  "REC->baseclk" },
	{ "timer", "timer_expire_exit", "void * timer", "\"timer=%p\", REC->timer" },
	{ "timer", "hrtimer_start",
	  "void * hrtimer;void * function;s64 expires;s64 softexpires;enum hrtimer_mode mode",
	  "\"hrtimer=%p function=%ps expires=%llu softexpires=%llu mode=%s\", REC->hrtimer, "
	  "REC->function, (unsigned long long) REC->expires, "
	  "(unsigned long long) REC->softexpires, __print_symbolic(REC->mode, "
	  "{ HRTIMER_MODE_ABS, \"ABS\" }, { HRTIMER_MODE_REL, \"REL\" })" },
	{ "timer", "hrtimer_expire_entry", "void * hrtimer;s64 now;void * function",
	  "\"hrtimer=%p function=%ps now=%llu\", REC->hrtimer, REC->function, "
	  "(unsigned long long) REC->now" },
	{ "timer", "hrtimer_expire_exit", "void * hrtimer", "\"hrtimer=%p\", REC->hrtimer" },
	{ "block", "block_bio_queue", BLOCK_FIELDS "char comm[16]",
	  "\"%d,%d %s %llu + %u [%s]\", " BLOCK_KIND BLOCK_RANGE "REC->comm" },
	{ "block", "block_bio_complete", BLOCK_FIELDS "int error",
	  "\"%d,%d %s %llu + %u [%d]\", " BLOCK_KIND BLOCK_RANGE "REC->error" },
	{ "block", "block_bio_remap block_rq_remap", BLOCK_FIELDS "u32 old_dev;u64 old_sector",
	  "\"%d,%d %s %llu + %u <- (%d,%d) %llu\", " BLOCK_KIND BLOCK_RANGE
	  "REC->old_dev >> 20, REC->old_dev & 0xfffff, REC->old_sector" },
	{ "block", "block_rq_insert block_rq_issue",
	  BLOCK_FIELDS "unsigned int bytes;char comm[16];__data_loc char[] cmd",
	  "\"%d,%d %s %u (%s) %llu + %u [%s]\", " BLOCK_KIND
	  "REC->bytes, __get_str(cmd), " BLOCK_RANGE "REC->comm" },
	{ "block", "block_rq_requeue block_rq_complete",
	  BLOCK_FIELDS "int error;__data_loc char[] cmd",
	  "\"%d,%d %s (%s) %llu + %u [%d]\", " BLOCK_KIND "__get_str(cmd), " BLOCK_RANGE
	  "REC->error" },
	{ "raw_syscalls", "sys_enter", "long id;unsigned long args[6]",
	  "\"NR %ld (%lx, %lx, %lx, %lx, %lx, %lx)\", REC->id, REC->args[0], REC->args[1], "
	  "REC->args[2], REC->args[3], REC->args[4], REC->args[5]" },
	{ "raw_syscalls", "sys_exit", "long id;long ret", "\"NR %ld = %ld\", REC->id, REC->ret" },
	{ "syscalls", "sys_enter_newstat sys_enter_rt_sigreturn", "int __syscall_nr", "\"\"" },
	{ "syscalls", "sys_exit_newstat", "int __syscall_nr;long ret", "\"0x%lx\", REC->ret" },
	{ "lock", "contention_begin", "void * lock_addr;unsigned int flags",
	  "\"%p (flags=%s)\", REC->lock_addr, __print_flags(REC->flags, \"|\", { 1, \"SPIN\" }, "
	  "{ 2, \"READ\" }, { 4, \"WRITE\" }, { 8, \"RT\" }, { 16, \"PERCPU\" }, { 32, \"MUTEX\" "
	  "})" },
	{ "lock", "contention_end", "void * lock_addr;int ret",
	  "\"%p (ret=%d)\", REC->lock_addr, REC->ret" },
	{ "lock", "contended_release", "void * lock_addr", "\"%p\", REC->lock_addr" },
	{ "power", "cpu_idle", "u32 state;u32 cpu_id",
	  "\"state=%lu cpu_id=%lu\", (unsigned long)REC->state, (unsigned long)REC->cpu_id" },
	{ "vmscan", "mm_vmscan_direct_reclaim_begin mm_vmscan_memcg_reclaim_begin", "int order",
	  "\"order=%d\", REC->order" },
	{ "vmscan", "mm_vmscan_direct_reclaim_end mm_vmscan_memcg_reclaim_end",
	  "unsigned long nr_reclaimed", "\"nr_reclaimed=%lu\", REC->nr_reclaimed" },
	{ "compaction", "mm_compaction_begin mm_compaction_end", "bool sync",
	  "\"mode=%s\", REC->sync ? \"sync\" : \"async\"" },
	{ "kvm", "kvm_entry", "unsigned int vcpu_id", "\"vcpu %u\", REC->vcpu_id" },
	{ "kvm", "kvm_exit", "unsigned int exit_reason;u32 isa",
	  "\"vcpu 0 reason %s rip 0x0\", (REC->isa == 1) ? __print_symbolic(REC->exit_reason & "
	  "0xffff, "
	  "{ 7, \"PENDING_INTERRUPT\" }, { 12, \"HLT\" }) : __print_symbolic(REC->exit_reason, "
	  "{ 0x040 + 14, \"PF excp\" })" },
	{ "ftrace", "funcgraph_entry", "unsigned long func;int depth",
	  "\"--> %ps (%d)\", (void *)REC->func, REC->depth" },
	{ "ftrace", "funcgraph_exit", "unsigned long func;int depth;u64 calltime;u64 rettime",
	  "\"<-- %ps (%d) (start: %llx  end: %llx)\", (void *)REC->func, REC->depth, "
	  "REC->calltime, REC->rettime" },
	{ "ftrace", "print", "unsigned long ip;char buf[]",
	  "\"%ps: %s\", (void *)REC->ip, REC->buf" },
};

/* Puts one field's line at the next aligned offset, and gives the offset after it. */
static uint32_t put_field(struct buffer *text, const struct trace_abi *abi, char *declaration,
			  uint32_t offset)
{
	char *name = strrchr(declaration, ' '), *bracket = strchr(name, '[');
	const char *type = declaration;

	*name++ = '\0';

	uint32_t item_size = type_size(abi, type);
	uint32_t size = item_size * (bracket ? strtoul(bracket + 1, NULL, 10) : 1);
	bool is_signed = type[0] != 'u' && type[0] != 'e' && !strchr(type, '*');

	offset = roundup(offset, item_size);
	buffer_printf(text, "\tfield:%s %s;\toffset:%u;\tsize:%u;\tsigned:%d;\n", type, name,
		      offset, size, is_signed);
	return offset + size;
}

static void add_builtin(const struct trace_abi *abi, const struct event_class *class,
			const char *name, uint32_t id)
{
	char *fields = allocated(strdup(class->fields));
	struct buffer text = { 0 };
	uint32_t offset = 8;

	buffer_printf(&text, "name: %s\nID: %u\nformat:\n%s", name, id, tracing_common_fields);
	for (char *rest = fields; rest;)
		offset = put_field(&text, abi, strsep(&rest, ";"), offset);
	buffer_printf(&text, "\nprint fmt: %s\n", class->print);
	add_format(abi, class->system, text);
	free(fields);
}

void add_builtin_formats(const struct trace_abi *abi)
{
	struct buffer stack = { 0 };
	uint32_t id = FIRST_ID;

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		char *names = allocated(strdup(classes[i].names));

		for (char *rest = names; rest;)
			add_builtin(abi, &classes[i], strsep(&rest, " "),
				    strcmp(classes[i].names, "print") ? id++ : PRINT_EVENT_ID);
		free(names);
	}
	tracing_put_stack_format(&stack, abi, STACK_EVENT_ID, false);
	add_format(abi, "ftrace", stack);
}
