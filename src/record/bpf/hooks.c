/*
 * While a tracepoint program runs, the kernel runs no other on that CPU, and the events of an
 * interrupt that arrives then would go uncounted. So the classes that run with interrupts on get
 * raw tracepoint programs, which hold nothing off, and which see arguments in place of fields.
 */
#include "record/bpf/hooks.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

/* In work_struct and timer_list, the function has followed three words since Linux 4.8. */
#define WORDS_BEFORE_FUNCTION 3

static const struct rule {
	const char *class, *raise, *entry, *exit;
	enum hook_raise raise_rule;
	enum run_slot slot;
	enum naming naming;
	/* Fields of tracepoint programs. */
	const char *key, *number, *name, *function, *result, *duration;
	/* Its events get raw programs, with the key as their first argument. */
	bool is_raw;
	enum spot_kind raw_function;
} rules[] = {
	{ "irq", .entry = "irq:irq_handler_entry", .exit = "irq:irq_handler_exit",
	  .slot = SLOT_HARDIRQ, .naming = NAMED_BY_HANDLER, .key = "irq", .number = "irq",
	  .name = "name", .result = "ret" },
	{ "softirq", "irq:softirq_raise", "irq:softirq_entry", "irq:softirq_exit", RAISED_ON_CPU,
	  SLOT_SOFTIRQ, NAMED_BY_FORMAT, .key = "vec", .number = "vec", .is_raw = true },
	{ "workqueue", "workqueue:workqueue_activate_work", "workqueue:workqueue_execute_start",
	  "workqueue:workqueue_execute_end", RAISED_ANYWHERE, SLOT_WORK, NAMED_BY_FUNCTION,
	  .key = "work", .is_raw = true, .raw_function = SPOT_MEMBER },
	{ "vector", .entry = "irq_vectors:*_entry", .slot = SLOT_HARDIRQ, .naming = NAMED_BY_EVENT,
	  .key = "vector", .number = "vector" },
	{ "vector", .entry = "powerpc:timer_interrupt_entry", .slot = SLOT_HARDIRQ,
	  .naming = NAMED_BY_EVENT },
	{ "vector", .entry = "powerpc:doorbell_entry", .slot = SLOT_HARDIRQ,
	  .naming = NAMED_BY_EVENT },
	{ "vector", .entry = "ipi:ipi_entry", .slot = SLOT_HARDIRQ, .naming = NAMED_BY_HANDLER,
	  .name = "reason" },
	{ "nmi", .exit = "nmi:nmi_handler", .slot = SLOT_HARDIRQ, .naming = NAMED_BY_FUNCTION,
	  .function = "handler", .result = "handled", .duration = "delta_ns" },
	{ "tasklet", .entry = "irq:tasklet_entry", .slot = SLOT_CALLBACK,
	  .naming = NAMED_BY_FUNCTION, .is_raw = true, .raw_function = SPOT_ARGUMENT_2 },
	{ "timer", .entry = "timer:timer_expire_entry", .slot = SLOT_CALLBACK,
	  .naming = NAMED_BY_FUNCTION, .is_raw = true, .raw_function = SPOT_MEMBER },
	{ "hrtimer", "timer:hrtimer_start", "timer:hrtimer_expire_entry", NULL, RAISED_BY_EXPIRY,
	  SLOT_HARDIRQ, NAMED_BY_FUNCTION, .key = "hrtimer", .function = "function" },
	{ "hcall", .entry = "powerpc:hcall_entry", .naming = NAMED_NEVER, .number = "opcode",
	  .result = "retval" },
};

/* The hook that is being described, and whether its event had all that was asked of it. */
struct draft {
	struct planned_hook *planned;
	struct hook *hook;
	const struct event_type *type;
	const char *missing_field;
};

bool plan_has_tracepoint(const struct plan *plan, const char *tracepoint)
{
	for (size_t i = 0; tracepoint && i < plan->events.count; i++)
		if (plan->events.items[i].tracepoint &&
		    !strcmp(plan->events.items[i].tracepoint, tracepoint))
			return true;
	return false;
}

int hooks_start(struct hook_set *set, const struct plan *plan, struct error *err)
{
	const char *folder = plan->tracepoints.folder;
	const char *header = read_text(&set->type_table.arena, "%s/events/header_page", folder);
	const char *commit = header ? strstr(header, " commit;") : NULL;
	const char *size = commit ? strstr(commit, "size:") : NULL;

	set->plan = plan;
	set->long_size = set->type_table.long_size =
		size ? (uint32_t)strtoul(size + strlen("size:"), NULL, 10) : 0;
	if (set->long_size != 4 && set->long_size != 8)
		return error_set(err, "%s/events/header_page does not give the size of a long",
				 folder);
	return array_extend_to(&set->kinds, 1) ? 0 : error_no_memory(err);
}

static int begin_draft(struct hook_set *set, const char *tracepoint, enum hook_role role,
		       struct draft *draft, struct error *err)
{
	const struct tracepoints *tracepoints = &set->plan->tracepoints;
	char path[PATH_MAX];
	const char *format = read_text(&set->type_table.arena, "%s/%s", tracepoints->folder,
				       tracepoint_file(tracepoint, "format", path));
	uint64_t id;

	if (!format)
		return error_errno(err, "%s/%s", tracepoints->folder, path);
	if (tracepoint_id(tracepoints, tracepoint, &id, err) < 0 ||
	    type_table_add_format(&set->type_table, "", format, strlen(format), err) < 0)
		return -1;
	*draft = (struct draft){ .type = type_table_use_tracepoint(&set->type_table, (uint16_t)id,
								   err) };
	if (!draft->type)
		return -1;
	draft->planned = array_push(&set->hooks);
	if (!draft->planned)
		return error_no_memory(err);
	draft->planned->tracepoint = tracepoint;
	draft->hook = &draft->planned->hook;
	draft->hook->role = role;
	return 0;
}

static int end_draft(const struct draft *draft, struct error *err)
{
	if (draft->missing_field)
		return error_set(err, "this kernel's %s has no field %s of a known form",
				 draft->planned->tracepoint, draft->missing_field);
	return 0;
}

static struct spot integer_spot(struct draft *draft, const char *name)
{
	const struct field *field = event_type_field(draft->type, name, FIELD_INTEGER);

	if (field && (field->size == 4 || field->size == 8))
		return (struct spot){ (uint16_t)field->offset, (uint8_t)field->size, SPOT_FIELD };
	if (name)
		draft->missing_field = name;
	return (struct spot){ 0 };
}

static struct spot string_spot(struct draft *draft, const char *name)
{
	const struct field *field = event_type_field(draft->type, name, FIELD_TEXT);

	if (field && field->place == FIELD_DATA_LOC)
		return (struct spot){ (uint16_t)field->offset, 4, SPOT_DATA_LOC };

	struct spot spot = integer_spot(draft, name);

	if (spot.kind)
		spot.kind = SPOT_STRING;
	return spot;
}

static void describe_raw(const struct hook_set *set, const struct rule *rule, struct draft *draft)
{
	struct hook *hook = draft->hook;

	draft->planned->is_raw = true;
	hook->key.kind = SPOT_ARGUMENT_1;
	if (rule->number)
		hook->number = hook->key;
	/* By its exit, a work item or a timer may have been freed. */
	if (hook->role == ROLE_ENTRY)
		hook->function = (struct spot){ (uint16_t)(WORDS_BEFORE_FUNCTION * set->long_size),
						(uint8_t)set->long_size, rule->raw_function };
}

static void describe_fields(const struct rule *rule, struct draft *draft)
{
	struct hook *hook = draft->hook;
	bool begins = hook->role == ROLE_ENTRY || hook->role == ROLE_HCALL_ENTRY;

	hook->key = integer_spot(draft, rule->key);
	if (hook->role == ROLE_RAISE) {
		if (rule->raise_rule == RAISED_BY_EXPIRY)
			hook->time = integer_spot(draft, "expires");
		return;
	}
	hook->number = integer_spot(draft, rule->number);
	if (begins || rule->duration) {
		hook->name = string_spot(draft, rule->name);
		hook->function = integer_spot(draft, rule->function);
		hook->time = integer_spot(draft, rule->raise ? "now" : rule->duration);
	}
	if (!begins)
		hook->result = integer_spot(draft, rule->result);
}

static int add_hook(struct hook_set *set, const struct rule *rule, const char *tracepoint,
		    enum hook_role role, struct error *err)
{
	struct draft draft;

	if (begin_draft(set, tracepoint, role, &draft, err) < 0)
		return -1;
	draft.hook->kind = (uint8_t)(set->kinds.count - 1);
	draft.hook->raise = rule->raise_rule;
	draft.hook->slot = rule->slot;
	if (rule->is_raw)
		describe_raw(set, rule, &draft);
	else
		describe_fields(rule, &draft);
	if (rule->naming == NAMED_BY_FORMAT && role == ROLE_ENTRY)
		set->softirq_name_count =
			format_text_value_names(draft.type, set->softirq_names, SOFTIRQ_SLOTS);
	return end_draft(&draft, err);
}

/* @event is the rule's entry, or its exit if it has none. */
static int add_kind(struct hook_set *set, const struct rule *rule, const char *event,
		    struct error *err)
{
	struct arena *arena = &set->type_table.arena;
	const char *stem = arena_printf(arena, "%.*s", (int)(strrchr(event, '_') - event), event);
	const char *exit = rule->exit || !stem ? rule->exit : arena_printf(arena, "%s_exit", stem);
	bool is_hcall = rule->naming == NAMED_NEVER;

	if (!stem || !exit)
		return error_no_memory(err);
	if (!plan_has_tracepoint(set->plan, exit))
		return 0;

	struct work_kind *kind = array_push(&set->kinds);

	if (!kind)
		return error_no_memory(err);
	*kind = (struct work_kind){
		.class = rule->class,
		.naming = rule->naming,
		.event_stem = strchr(stem, ':') + 1,
		.has_number = rule->number,
		.has_handled = rule->result,
		.has_delay = plan_has_tracepoint(set->plan, rule->raise),
	};
	if (!rule->entry)
		return add_hook(set, rule, exit, ROLE_WHOLE_RUN, err);
	if ((kind->has_delay && add_hook(set, rule, rule->raise, ROLE_RAISE, err) < 0) ||
	    add_hook(set, rule, event, is_hcall ? ROLE_HCALL_ENTRY : ROLE_ENTRY, err) < 0)
		return -1;
	return add_hook(set, rule, exit, is_hcall ? ROLE_HCALL_EXIT : ROLE_EXIT, err);
}

bool hooks_have_task_runs(const struct hook_set *set)
{
	for (size_t i = 0; i < set->hooks.count; i++)
		if (set->hooks.items[i].hook.role == ROLE_ENTRY &&
		    set->hooks.items[i].hook.slot < TASK_SLOTS)
			return true;
	return false;
}

bool hooks_have_class(const struct hook_set *set, const char *class)
{
	for (size_t i = 1; i < set->kinds.count; i++)
		if (!strcmp(set->kinds.items[i].class, class))
			return true;
	return false;
}

int hooks_add_class(struct hook_set *set, const char *class, struct error *err)
{
	if (class && hooks_have_class(set, class))
		return 0;
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		if (class && strcmp(class, rule->class) != 0)
			continue;
		for (size_t i = 0; i < set->plan->events.count; i++) {
			const char *event = set->plan->events.items[i].tracepoint;

			if (event && !fnmatch(rule->entry ? rule->entry : rule->exit, event, 0) &&
			    add_kind(set, rule, event, err) < 0)
				return -1;
		}
	}
	return 0;
}

int hooks_add_task_event(struct hook_set *set, enum hook_role role, struct error *err)
{
	const char *tracepoint = role == ROLE_SWITCH   ? "sched:sched_switch"
				 : role == ROLE_WAKING ? "sched:sched_waking"
						       : "sched:sched_wakeup_new";
	struct draft draft;

	for (size_t i = 0; i < set->hooks.count; i++)
		if (set->hooks.items[i].hook.role == role)
			return 0;
	if (begin_draft(set, tracepoint, role, &draft, err) < 0)
		return -1;
	draft.hook->key = integer_spot(&draft, role == ROLE_SWITCH ? "next_pid" : "pid");
	if (role == ROLE_SWITCH) {
		const struct field *comm = event_type_field(draft.type, "next_comm", FIELD_TEXT);

		draft.hook->result = integer_spot(&draft, "prev_state");
		if (comm && comm->place == FIELD_FIXED)
			draft.hook->task_name =
				(struct spot){ (uint16_t)comm->offset, 0, SPOT_FIELD };
		else
			draft.hook->task_name = string_spot(&draft, "next_comm");
	}
	return end_draft(&draft, err);
}

void hooks_free(struct hook_set *set)
{
	free(set->hooks.items);
	free(set->kinds.items);
	type_table_free(&set->type_table);
}
