/*
 * If the object named the kernel's functions itself, libbpf would load it only on kernels that have
 * BTF. So it calls placeholders, and they are rewritten here.
 */
#include "record/bpf/preemption.h"

#include <bpf/btf.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "base/memory.h"
#include "record/bpf/shared.h"

#define FIRST_PREEMPTING_VERSION 7
/* As a call's source register, this says that its number is a BTF id. Older headers lack it. */
#define CALLS_KERNEL_FUNCTION 2

bool preemption_is_possible(void)
{
	struct utsname name;

	return uname(&name) == 0 && strtol(name.release, NULL, 10) >= FIRST_PREEMPTING_VERSION;
}

struct preemption_calls preemption_find_calls(void)
{
	struct btf *types = btf__parse_raw("/sys/kernel/btf/vmlinux");
	struct preemption_calls calls = { 0 };

	if (types) {
		calls.disable = btf__find_by_name_kind(types, "bpf_preempt_disable", BTF_KIND_FUNC);
		calls.enable = btf__find_by_name_kind(types, "bpf_preempt_enable", BTF_KIND_FUNC);
	}
	btf__free(types);
	return calls.disable > 0 && calls.enable > 0 ? calls : (struct preemption_calls){ 0 };
}

static struct bpf_insn call_or_nothing(int function)
{
	if (!function)
		return (struct bpf_insn){ .code = BPF_ALU64 | BPF_MOV | BPF_K,
					  .dst_reg = BPF_REG_0 };
	return (struct bpf_insn){ .code = BPF_JMP | BPF_CALL,
				  .src_reg = CALLS_KERNEL_FUNCTION,
				  .imm = function };
}

static struct bpf_insn rewrite(struct bpf_insn instruction, struct preemption_calls calls)
{
	if (instruction.code == (BPF_JMP | BPF_CALL) && instruction.imm == CALL_PREEMPT_DISABLE)
		return call_or_nothing(calls.disable);
	if (instruction.code == (BPF_JMP | BPF_CALL) && instruction.imm == CALL_PREEMPT_ENABLE)
		return call_or_nothing(calls.enable);
	return instruction;
}

int preemption_patch(struct bpf_program *program, struct preemption_calls calls)
{
	size_t count = bpf_program__insn_cnt(program);
	SCOPED(scoped_free) struct bpf_insn *patched = allocate(count, sizeof(*patched));

	for (size_t i = 0; i < count; i++)
		patched[i] = rewrite(bpf_program__insns(program)[i], calls);
	return bpf_program__set_insns(program, patched, count) < 0 ? -1 : 0;
}
