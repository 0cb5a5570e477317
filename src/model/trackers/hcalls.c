#include "model/trackers/hcalls.h"

#include <stdio.h>

#include "base/parse.h"
#include "catalog/hcall_names.h"

/* In kvm_hcall_exit's `ret`: user space finishes the call, so the result here is void. */
#define RESUME_HOST 2

enum {
	OPCODE,
	RETVAL,
	RESUME
};

struct hcall_side {
	const char *class;
	const struct named_number *names;
};

static const struct hcall_side guest = { "hcall", papr_hcalls };
static const struct hcall_side power_host = { "kvm_hcall", papr_hcalls };
static const struct hcall_side x86_host = { "kvm_hypercall", kvm_hypercalls };

/* Opcode to source id, for the calls seen lately. */
struct hcall_binding {
	const struct hcall_side *side;
	const struct source *recent[SOURCE_CACHE_SIZE];
};

/* A text trace gives the host's calls by name. */
static int64_t opcode_of(const struct binding *binding, const struct event *event)
{
	const struct hcall_binding *detail = binding->detail;
	const struct field *field = binding->fields[OPCODE];
	char name[64];
	int64_t opcode;
	size_t size;

	if (likely(!field || field->kind == FIELD_INTEGER))
		return field_integer(field, event);

	const char *text = field_bytes(field, event, &size);

	snprintf(name, sizeof(name), "%.*s", (int)size, text ? text : "");
	return number_of_name(detail->side->names, name, &opcode) || parse_integer(name, &opcode)
		       ? opcode
		       : NO_VALUE;
}

static struct hcall_fact new_call(struct model *model, const struct binding *binding,
				  struct cpu_state *cpu, const struct event *event)
{
	struct hcall_binding *detail = binding->detail;
	int64_t opcode = opcode_of(binding, event);
	const struct source **recent = &detail->recent[(uint64_t)opcode / 4 % SOURCE_CACHE_SIZE];

	if (!*recent || (*recent)->number != opcode)
		*recent = sources_find(
			model,
			&(struct source){ .class = detail->side->class,
					  .prefix = "",
					  .name = name_of_number(detail->side->names, opcode),
					  .number = opcode });
	return (struct hcall_fact){
		.time = event->time,
		.duration = NO_VALUE,
		.cpu = known_or_none(cpu->number),
		.source = (*recent)->id,
		.task = tasks_of_event(model, cpu, event)->id,
		.missing = MISSING_END,
		.retval = NO_VALUE,
	};
}

static void drop_calls_above(struct model *model, struct cpu_state *cpu, uint32_t depth)
{
	while (cpu->hcall_depth > depth)
		model_emit(model, FACT_HCALL, &cpu->hcalls[--cpu->hcall_depth]);
}

/* @entry may be NULL. */
static void put_call(struct model *model, struct hcall_fact *entry, struct hcall_fact *exit,
		     int64_t gap_end)
{
	if (entry && entry->time >= gap_end) {
		entry->duration = exit->time - entry->time;
		entry->retval = exit->retval;
		entry->missing = MISSING_NOTHING;
		model_emit(model, FACT_HCALL, entry);
		return;
	}
	if (entry)
		model_emit(model, FACT_HCALL, entry);
	exit->missing = MISSING_START;
	model_emit(model, FACT_HCALL, exit);
}

static void on_guest_entry(struct model *model, const struct binding *binding,
			   struct cpu_state *cpu, const struct event *event)
{
	if (cpu->hcall_depth == HCALL_DEPTH) {
		model_emit(model, FACT_HCALL, &cpu->hcalls[0]);
		memmove(cpu->hcalls, cpu->hcalls + 1, --cpu->hcall_depth * sizeof(*cpu->hcalls));
	}
	cpu->hcalls[cpu->hcall_depth++] = new_call(model, binding, cpu, event);
}

static void on_guest_exit(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			  const struct event *event)
{
	struct hcall_fact exit = new_call(model, binding, cpu, event);
	uint32_t depth = cpu->hcall_depth;

	exit.retval = field_signed(binding->fields[RETVAL], event);
	while (depth && cpu->hcalls[depth - 1].source != exit.source)
		depth--;
	if (depth)
		drop_calls_above(model, cpu, depth);
	put_call(model, depth ? &cpu->hcalls[--cpu->hcall_depth] : NULL, &exit, cpu->gap_end);
}

static bool is_open(const struct hcall_fact *call)
{
	return call && call->time != NO_VALUE;
}

/* The host's handler may sleep and migrate, so its calls pair by thread. */
static void on_host_entry(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			  const struct event *event)
{
	struct task *task = tasks_of_event(model, cpu, event);

	if (is_open(task->host_hcall))
		model_emit(model, FACT_HCALL, task->host_hcall);
	if (!task->host_hcall)
		task->host_hcall = model_alloc(model, sizeof(*task->host_hcall));
	if (task->host_hcall)
		*task->host_hcall = new_call(model, binding, cpu, event);
}

static void on_host_exit(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			 const struct event *event)
{
	struct hcall_fact *entry = tasks_of_event(model, cpu, event)->host_hcall;
	struct hcall_fact exit = new_call(model, binding, cpu, event);

	if (!(field_integer(binding->fields[RESUME], event) & RESUME_HOST))
		exit.retval = field_signed(binding->fields[RETVAL], event);
	put_call(model, is_open(entry) ? entry : NULL, &exit, model->any_gap_end);
	if (entry)
		entry->time = NO_VALUE;
}

static void on_untimed_call(struct model *model, const struct binding *binding,
			    struct cpu_state *cpu, const struct event *event)
{
	struct hcall_fact call = new_call(model, binding, cpu, event);

	call.missing = MISSING_NOTHING;
	model_emit(model, FACT_HCALL, &call);
}

void hcalls_bind(struct model *model, const struct event_type *type, struct binding *binding)
{
	static const struct {
		const char *event, *opcode, *retval;
		const struct hcall_side *side;
		__typeof__(binding->handle) handle;
	} rules[] = {
		{ "powerpc:hcall_entry", "opcode", NULL, &guest, on_guest_entry },
		{ "powerpc:hcall_exit", "opcode", "retval", &guest, on_guest_exit },
		{ "kvm_hv:kvm_hcall_enter", "req", NULL, &power_host, on_host_entry },
		{ "kvm_hv:kvm_hcall_exit", NULL, "hcall_rc", &power_host, on_host_exit },
		{ "kvm:kvm_hypercall", "nr", NULL, &x86_host, on_untimed_call },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		struct hcall_binding *detail;

		if (!event_type_is(type, rules[i].event) ||
		    !(binding->detail = detail = model_alloc(model, sizeof(*detail))))
			continue;
		detail->side = rules[i].side;
		binding->handle = rules[i].handle;
		binding->fields[OPCODE] = event_type_field(type, rules[i].opcode, FIELD_INTEGER);
		if (!binding->fields[OPCODE])
			binding->fields[OPCODE] =
				event_type_field(type, rules[i].opcode, FIELD_TEXT);
		binding->fields[RETVAL] = event_type_field(type, rules[i].retval, FIELD_INTEGER);
		binding->fields[RESUME] = event_type_field(type, "ret", FIELD_INTEGER);
	}
}

void hcalls_finish(struct model *model)
{
	for (size_t i = 0; i < model->cpus.count; i++)
		if (model->cpus.items[i])
			drop_calls_above(model, model->cpus.items[i], 0);
	for (size_t i = 0; i < model->tasks.all.count; i++)
		if (is_open(model->tasks.all.items[i]->host_hcall))
			model_emit(model, FACT_HCALL, model->tasks.all.items[i]->host_hcall);
}
