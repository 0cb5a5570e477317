#include "model/classes/syscall_names.h"

#include <stdio.h>

#include "catalog/architectures.h"
#include "catalog/name_table.h"
#include "model/spans/span_fact.h"

#define FOR_EACH_CANDIDATE(index, names)                                                           \
	for (size_t index = 0; (index) < architecture_count; (index)++)                            \
		if ((names)->candidates >> (index)&1)

static enum call_kind kind_of(const char *name)
{
	static const struct named_number kinds[] = {
		{ CALL_FORK, "clone" },
		{ CALL_FORK, "clone3" },
		{ CALL_FORK, "fork" },
		{ CALL_FORK, "vfork" },
		{ CALL_EXEC, "execve" },
		{ CALL_EXEC, "execveat" },
		{ CALL_EXIT, "exit" },
		{ CALL_EXIT, "exit_group" },
		{ CALL_SIGRETURN, "sigreturn" },
		{ CALL_SIGRETURN, "rt_sigreturn" },
		{ CALL_SIGRETURN, "swapcontext" },
		{ 0, NULL },
	};
	int64_t kind;

	return name && number_of_name(kinds, name, &kind) ? (enum call_kind)kind : CALL_PLAIN;
}

/* An event is named after the kernel's function, which for these is not the call's name. */
static const char *name_in_event(const struct event_type *type)
{
	static const char *const functions[][2] = {
		{ "newstat", "stat" },	 { "newlstat", "lstat" },      { "newfstat", "fstat" },
		{ "newuname", "uname" }, { "sendfile64", "sendfile" }, { "umount", "umount2" },
	};
	const char *name = strchr(type->name + strlen("sys_"), '_') + 1;

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (!strcmp(name, functions[i][0]))
			return functions[i][1];
	return name;
}

static const char *table_of(const struct architecture *architecture, bool is_compat)
{
	return is_compat && architecture->is_64_bit ? architecture->compat_syscalls
						    : architecture->syscalls;
}

static enum call_kind kind_on(const struct architecture *architecture, const struct syscall *call)
{
	char name[TABLE_NAME_SIZE];

	return kind_of(name_table_name(table_of(architecture, call->is_compat),
				       call->source->number, name));
}

void syscall_names_start(struct syscall_names *names, const struct model *model,
			 const struct work_class *class)
{
	const struct trace_info *info = &model->trace->info;

	names->class = class;
	names->stated = info->arch ? architecture_find(info->arch) : NULL;
	for (size_t i = 0; !info->arch && i < architecture_count; i++)
		names->candidates |= 1U << i;
}

static struct syscall *add_syscall(struct syscall_names *names, struct model *model,
				   const char *name, int64_t number)
{
	struct syscall *call = model_alloc(model, sizeof(*call));

	call->source = span_fact_source(model, names->class, name, number, 0);
	call->kind = kind_of(name);
	call->may_exec = call->kind == CALL_EXEC;
	return call;
}

struct syscall *syscall_of_number(struct syscall_names *names, struct model *model, int32_t number,
				  bool is_compat)
{
	uint64_t key = (uint64_t)(uint32_t)number << 1 | is_compat;
	struct syscall *call = map_get(&names->by_number, key);
	char name[TABLE_NAME_SIZE];

	if (likely(call))
		return call;

	bool is_named =
		names->stated && name_table_name(table_of(names->stated, is_compat), number, name);

	if (!is_named)
		snprintf(name, sizeof(name), "syscall%s_%d", is_compat ? "32" : "", number);
	call = add_syscall(names, model, name, number);
	call->is_compat = is_compat;
	call->is_named = is_named;
	FOR_EACH_CANDIDATE(i, names)
		call->may_exec |= kind_on(&architectures[i], call) == CALL_EXEC;
	map_put(&names->by_number, key, call);
	return call;
}

struct syscall *syscall_of_event(struct syscall_names *names, struct model *model,
				 const struct event_type *type, int64_t number)
{
	struct syscall *call = map_get(&names->by_type, type->index);
	const char *table = names->stated ? names->stated->syscalls : NULL;
	char listed[TABLE_NAME_SIZE];

	if (likely(call))
		return call;

	const char *name = name_table_name(table, number, listed) ?: name_in_event(type);

	call = add_syscall(names, model, name,
			   number == NO_VALUE ? name_table_number(table, name) : number);
	call->is_named = true;
	map_put(&names->by_type, type->index, call);
	return call;
}

static void set_name(struct syscall *call, const char *name)
{
	call->source->name = name;
	call->kind = kind_of(name);
	call->is_named = true;
}

void syscall_take_name(struct syscall *call, const struct syscall *named)
{
	if (!call->is_named)
		set_name(call, named->source->name);
}

void syscall_names_saw_kind(struct syscall_names *names, struct syscall *call, enum call_kind kind)
{
	if (call->is_named || call->kind == kind)
		return;
	call->kind = kind;
	FOR_EACH_CANDIDATE(i, names)
		if (kind_on(&architectures[i], call) != kind)
			names->candidates &= ~(1U << i);
	names->has_evidence = true;
}

void syscall_names_saw_64_bits(struct syscall_names *names)
{
	/* A 64-bit kernel may tell a 32-bit recorder that it is of the recorder's architecture. */
	for (size_t i = 0; names->stated && i < architecture_count; i++)
		if (architectures[i].compat_syscalls == names->stated->syscalls)
			names->stated = &architectures[i];
	FOR_EACH_CANDIDATE(i, names)
		if (!architectures[i].is_64_bit)
			names->candidates &= ~(1U << i);
}

/* Gives the name on which all the candidates agree, or NULL. */
static const char *agreed_name(const struct syscall_names *names, struct model *model,
			       const struct syscall *call)
{
	const char *agreed = NULL;
	char name[TABLE_NAME_SIZE];

	FOR_EACH_CANDIDATE(i, names) {
		const char *table = table_of(&architectures[i], call->is_compat);

		if (!name_table_name(table, call->source->number, name) ||
		    (agreed && strcmp(agreed, name) != 0))
			return NULL;
		agreed = model_string(model, name, strlen(name));
	}
	return agreed;
}

void syscall_names_settle(struct syscall_names *names, struct model *model)
{
	/* With no evidence, the architecture may be one that has no table here. */
	if (!names->has_evidence)
		return;
	FOR_EACH_ENTRY(entry, &names->by_number) {
		struct syscall *call = entry->value;
		const char *name = call->is_named ? NULL : agreed_name(names, model, call);

		if (name)
			set_name(call, name);
	}
}

void syscall_names_free(struct syscall_names *names)
{
	map_free(&names->by_number);
	map_free(&names->by_type);
}
