/*
 * Since Linux 7.0 a raw tracepoint's program can be preempted. That does harm in two ways.
 *
 * A CPU's slots, claims and rows are right only if no task switch falls inside a program. So the
 * programs turn preemption off while they work, which takes two functions that only a kernel with
 * BTF can offer. Without those, a preempted entry is forgotten, and each preemption is counted.
 *
 * A task can still be preempted on its way into or out of a program, and until it runs again the
 * kernel skips that program for all other tasks on the CPU. So each entry and exit has a spare
 * program, which runs after the first and acts only if the slots show that the first did not.
 */
#pragma once

#include <bpf/libbpf.h>

/* The BTF ids of the kernel's two functions. Zeroed, it has neither. */
struct preemption_calls {
	int disable, enable;
};

/* The kernel does not say, so this goes by its version. */
bool preemption_is_possible(void);
struct preemption_calls preemption_find_calls(void);
/* Replaces the program's placeholder calls by @calls, or by nothing. -1 with errno set. */
int preemption_patch(struct bpf_program *program, struct preemption_calls calls);
