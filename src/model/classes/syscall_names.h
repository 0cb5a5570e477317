/*
 * Gives syscalls their sources. A number means nothing without the architecture. If the trace does
 * not state that, its events rule out the others, and names are given when it ends. A number is
 * named only if all the architectures that remain agree on it, and is else called syscall_NUMBER.
 */
#pragma once

#include "model/model.h"

/* What makes a call an exception to the rule that an entry has an exit of the same number. */
enum call_kind {
	CALL_PLAIN,
	CALL_FORK,	/* the child has an exit with no entry */
	CALL_EXEC,	/* on x86, the exit has the new program's number for execve */
	CALL_EXIT,	/* it has no exit */
	CALL_SIGRETURN, /* the exit has the restored registers, so no true number or result */
};

struct syscall {
	struct source *source;
	enum call_kind kind;
	bool is_compat; /* it has the number of a 32-bit task on a 64-bit kernel */
	bool may_exec;	/* it is an exec, or would be on some architecture that is not ruled out */
	bool is_named;	/* until then, only its effects can tell its kind */
};

struct syscall_names {
	const struct work_class *class;
	const struct architecture *stated; /* or NULL */
	uint32_t candidates;		   /* a bit for each architecture that it may be */
	bool has_evidence;		   /* some call has shown its kind */
	struct map by_number, by_type;
};

void syscall_names_start(struct syscall_names *names, const struct model *model,
			 const struct work_class *class);
struct syscall *syscall_of_number(struct syscall_names *names, struct model *model, int32_t number,
				  bool is_compat);
/* For an event such as sys_enter_read. @number may be NO_VALUE. */
struct syscall *syscall_of_event(struct syscall_names *names, struct model *model,
				 const struct event_type *type, int64_t number);
/* Names @call after the event of the same call that @named is from, unless it has a name. */
void syscall_take_name(struct syscall *call, const struct syscall *named);

/* These rule out the architectures in which @call is of another kind, or that have 32 bits. */
void syscall_names_saw_kind(struct syscall_names *names, struct syscall *call, enum call_kind kind);
void syscall_names_saw_64_bits(struct syscall_names *names);
/* Names what the remaining architectures agree on. */
void syscall_names_settle(struct syscall_names *names, struct model *model);
void syscall_names_free(struct syscall_names *names);
