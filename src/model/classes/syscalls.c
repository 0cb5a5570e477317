/*
 * A syscall lasts from a task's entry to its next exit, on any CPU. The kernel has two families of
 * events for it: raw_syscalls, with a number, and syscalls:sys_enter_NAME. If a trace has both,
 * each call shows up twice, in either order. It counts once, with the times of the raw events.
 *
 *   time  task  event                  reported
 *   100   A     sys_enter_read
 *   101   A     sys_enter 0
 *   150   A     sys_exit 0 = -11       read, 101-150, with the result -11
 *   151   A     sys_exit_read = -11
 *   200   A     sys_enter 56
 *   220   B     sys_exit 56 = 0        nothing, since B is the child that A's call made
 *   230   A     sys_exit 56 = 7        clone, 200-230
 *   300   B     sys_enter 231          nothing, since exit_group never returns
 *
 * A 32-bit task on a 64-bit kernel has other numbers, and no event marks it. But x86 gives the exit
 * of an exec the number that execve has in the new program. Elsewhere, and for a program that
 * started before the trace, the six registers in each entry tell. A task has 64 bits once any has
 * needed more than 32. Before that, an address near the top of 32 bits, where the stack and the
 * libraries of such a task lie, shows that it has 32.
 */
#include "model/classes/syscalls.h"

#include <stdio.h>
#include <stdlib.h>

#include "model/classes/class_trackers.h"
#include "model/classes/syscall_names.h"
#include "model/spans/span_fact.h"

#define ARGUMENT_COUNT 6
#define LOWEST_COMPAT_ADDRESS 0xe0000000
#define HIGHEST_COMPAT_ADDRESS 0xffff0000
#define X86_64_EXECVE 59
#define I386_EXECVE 11

enum {
	NUMBER,
	RESULT
};

/* These are bits, and the variants of the bindings. */
enum family {
	RAW = 1,
	NAMED = 2,
};

/* What is remembered of each task. */
struct caller {
	struct span_fact fact;
	struct syscall *call; /* the open one, or NULL */
	unsigned entered;     /* the families that have shown its entry */
	unsigned exited;      /* the family of the task's latest event, if that was an exit */
	bool is_compat;
	int64_t native_at; /* when it last proved to have 64 bits, or NO_VALUE */
};

struct syscall_state {
	struct class_state base;
	struct syscall_names names;
	bool has_callers;
	unsigned exit_families;	       /* those that have shown any exit so far */
	const struct field *arguments; /* of sys_enter */
};

static struct caller *caller_of(struct syscall_state *state, struct model *model, struct task *task)
{
	if (likely(task->caller))
		return task->caller;

	const struct caller *parent = task->parent ? task->parent->caller : NULL;

	if (!state->has_callers)
		syscall_names_start(&state->names, model, state->base.class);
	state->has_callers = true;
	task->caller = tasks_alloc(model, sizeof(*task->caller));
	task->caller->native_at = NO_VALUE;
	task->caller->is_compat = parent && parent->is_compat;
	return task->caller;
}

static bool is_inside_call(const struct model *model, const struct caller *caller,
			   const struct task *task)
{
	return caller && caller->call && span_fact_is_unbroken(model, caller->fact.time, task);
}

const struct source *syscalls_open(const struct model *model, const struct task *task)
{
	const struct syscall_state *state = class_tracker_state(model, &syscall_tracker);
	const struct caller *caller = task ? task->caller : NULL;

	/* With no exits in the trace, nothing tells whether the call has ended. */
	return is_inside_call(model, caller, task) && state->exit_families ? caller->call->source
									   : NULL;
}

/* Gives how many it has read. A text has them in hexadecimal, between commas. */
static size_t read_arguments(const struct field *field, const struct event *event,
			     uint64_t values[ARGUMENT_COUNT])
{
	size_t size, count = 0;
	const char *bytes = field_bytes(field, event, &size);
	char text[ARGUMENT_COUNT * sizeof("ffffffffffffffff, ")], *end;

	if (!bytes)
		return 0;
	if (field->kind == FIELD_BYTES) {
		for (; size == ARGUMENT_COUNT * sizeof(*values) && count < ARGUMENT_COUNT; count++)
			values[count] =
				load_unsigned((const uint8_t *)bytes + count * sizeof(*values),
					      sizeof(*values), field->swap);
		return count;
	}
	snprintf(text, sizeof(text), "%.*s", (int)MIN(size, sizeof(text)), bytes);
	for (const char *at = text; count < ARGUMENT_COUNT; at = end + (*end == ','))
		values[count++] = strtoull(at, &end, 16);
	return count;
}

static void judge_width(struct syscall_state *state, const struct model *model,
			struct caller *caller, const struct event *event)
{
	uint64_t values[ARGUMENT_COUNT];

	/* A gap may hide an exec. */
	if (likely(caller->native_at >= model->any_gap_end))
		return;
	if (!state->arguments)
		state->arguments = event_type_field(event->type, "args", FIELD_BYTES)
					   ?: event_type_field(event->type, "args", FIELD_TEXT);
	for (size_t i = read_arguments(state->arguments, event, values); i--;) {
		uint64_t upper = values[i] >> 32;

		if (upper && upper != UINT32_MAX) {
			caller->is_compat = false;
			caller->native_at = event->time;
			syscall_names_saw_64_bits(&state->names);
			return;
		}
		caller->is_compat |=
			values[i] >= LOWEST_COMPAT_ADDRESS && values[i] < HIGHEST_COMPAT_ADDRESS;
	}
}

static struct syscall *call_of(struct model *model, const struct binding *binding,
			       const struct caller *caller, const struct event *event)
{
	struct syscall_names *names = &((struct syscall_state *)binding->detail)->names;
	int64_t number = field_integer(binding->fields[NUMBER], event);

	if (binding->variant == NAMED)
		return syscall_of_event(names, model, event->type, number);
	/* The kernel has an int, which some architectures extend with zeros. */
	return syscall_of_number(names, model, number == NO_VALUE ? -1 : (int32_t)number,
				 caller->is_compat);
}

/* Some calls have no exit, and one that restores the registers has none with its own name. */
static void abandon(struct model *model, struct caller *caller)
{
	enum call_kind kind = caller->call->kind;

	if (kind != CALL_EXIT && !(kind == CALL_SIGRETURN && caller->entered == NAMED))
		span_fact_lacks(&caller->fact, model, MISSING_END);
	caller->call = NULL;
}

static bool numbers_differ(const struct syscall *one, const struct syscall *other)
{
	return one->source->number != NO_VALUE && other->source->number != NO_VALUE &&
	       one->source->number != other->source->number;
}

static void on_enter(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		     const struct event *event)
{
	struct task *task = tasks_of_event(model, cpu, event);
	unsigned family = (unsigned)binding->variant;

	if (unlikely(task->id == NO_VALUE))
		return;

	struct caller *caller = caller_of(binding->detail, model, task);

	if (family == RAW)
		judge_width(binding->detail, model, caller, event);

	struct syscall *call = call_of(model, binding, caller, event), *open = caller->call;
	bool is_twin = open && !(caller->entered & family) && !numbers_differ(open, call) &&
		       is_inside_call(model, caller, task);

	if (is_twin)
		syscall_take_name(family == RAW ? call : open, family == RAW ? open : call);
	else if (open)
		abandon(model, caller);
	caller->entered = is_twin ? RAW | NAMED : family;
	caller->exited = 0;
	if (is_twin && family == NAMED)
		return;
	caller->call = call;
	span_fact_begin(&caller->fact, model, cpu, event, call->source->id);
}

/* Whether the exit of @call can be that of the open one. Only its name tells an exception. */
static bool can_end(const struct syscall *open, const struct syscall *call, unsigned family)
{
	if (open->source == call->source)
		return true;
	/* A raw exit may have any number here. One of the other family may lack its own entry. */
	if (open->may_exec || open->kind == CALL_SIGRETURN)
		return family == RAW || call->kind == open->kind;
	if (open->kind == CALL_EXIT)
		return false;
	return !open->is_named || !call->is_named ||
	       !strcmp(open->source->name, call->source->name);
}

static int64_t result_of(const struct binding *binding, const struct caller *caller,
			 const struct event *event)
{
	int64_t result = field_signed(binding->fields[RESULT], event);

	/* The text of a 32-bit kernel may give an error with no sign. */
	if (caller->native_at == NO_VALUE && result > UINT32_MAX - MAX_ERRNO &&
	    result <= UINT32_MAX)
		return (int32_t)result;
	return result;
}

static void take_exec(struct caller *caller, const struct syscall *exit, int64_t time)
{
	int64_t before = caller->call->source->number, after = exit->source->number;

	if (after != before)
		caller->is_compat = after == I386_EXECVE;
	caller->native_at = after == X86_64_EXECVE ? time : NO_VALUE;
}

static void end_call(struct model *model, struct caller *caller, const struct syscall *exit,
		     int64_t result, int64_t time)
{
	const struct syscall *open = caller->call;
	bool is_restored =
		open->kind == CALL_SIGRETURN || (!open->may_exec && numbers_differ(open, exit));

	caller->fact.result = is_restored ? NO_VALUE : result;
	span_fact_end(&caller->fact, model, time);
	if (open->may_exec && !result)
		take_exec(caller, exit, time);
	caller->call = NULL;
}

/*
 * s390 gives a child's exit the number -1. Where numbers have no names, a new task's first exit is
 * taken to be its return from the fork.
 */
static bool is_return_in_child(const struct task *task, const struct caller *caller,
			       const struct syscall *call)
{
	return call->kind == CALL_FORK || call->source->number == -1 ||
	       (!call->is_named && task->fork_time != NO_VALUE && !caller->entered);
}

static void on_exit_event(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			  const struct event *event)
{
	struct syscall_state *state = binding->detail;
	struct task *task = tasks_of_event(model, cpu, event);
	unsigned family = (unsigned)binding->variant;

	state->exit_families |= family;
	if (unlikely(task->id == NO_VALUE))
		return;

	struct caller *caller = caller_of(state, model, task);
	bool is_twin = caller->exited && caller->exited != family;
	bool awaits_raw =
		family == NAMED && caller->call && (caller->entered & state->exit_families & RAW);

	if (is_twin || awaits_raw) {
		caller->exited = 0;
		return;
	}

	const struct syscall *call = call_of(model, binding, caller, event);
	int64_t result = result_of(binding, caller, event);

	caller->exited = family;
	if (likely(is_inside_call(model, caller, task) && can_end(caller->call, call, family))) {
		end_call(model, caller, call, result, event->time);
		return;
	}
	if (caller->call)
		abandon(model, caller);
	if (!result && is_return_in_child(task, caller, call))
		return;
	span_fact_begin(&caller->fact, model, cpu, event, call->source->id);
	caller->fact.result = result;
	span_fact_lacks(&caller->fact, model, MISSING_START);
}

/* A fork, an exec or a task's exit shows the kind of the call that it happens in. */
static void on_effect(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		      const struct event *event)
{
	struct syscall_state *state = binding->detail;
	const struct task *task = tasks_of_event(model, cpu, event);
	const struct caller *caller = task->caller;

	if (is_inside_call(model, caller, task))
		syscall_names_saw_kind(&state->names, caller->call,
				       (enum call_kind)binding->variant);
}

static void finish(struct model *model, void *any_state)
{
	struct syscall_state *state = any_state;

	syscall_names_settle(&state->names, model);
	FOR_EACH_TASK(task, &model->tasks)
		if (task->caller && task->caller->call)
			abandon(model, task->caller);
}

static void free_state(void *any_state)
{
	struct syscall_state *state = any_state;

	syscall_names_free(&state->names);
}

static const struct tracked_event events[] = {
	{ "raw_syscalls:sys_enter", on_enter, { [NUMBER] = "id" }, .variant = RAW },
	{ "raw_syscalls:sys_exit", on_exit_event, { "id", "ret" }, .variant = RAW },
	{ "syscalls:sys_enter_*", on_enter, { [NUMBER] = "__syscall_nr" }, .variant = NAMED },
	{ "syscalls:sys_exit_*", on_exit_event, { "__syscall_nr", "ret" }, .variant = NAMED },
	{ "sched:sched_process_fork", on_effect, .variant = CALL_FORK },
	{ "sched:sched_process_exec", on_effect, .variant = CALL_EXEC },
	{ "sched:sched_process_exit", on_effect, .variant = CALL_EXIT },
	{ 0 },
};

const struct class_tracker syscall_tracker = { "syscall", events, sizeof(struct syscall_state),
					       finish, free_state };
