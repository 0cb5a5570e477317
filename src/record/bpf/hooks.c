/*
 * While a tracepoint program runs, the kernel runs no other on that CPU, and the events of an
 * interrupt that arrives then would go uncounted. So the classes that run with interrupts on get
 * raw tracepoint programs, which hold nothing off, and which see arguments in place of fields.
 */
#include "record/bpf/hooks.h"

#include <fnmatch.h>
#include <stdlib.h>

/* In work_struct and timer_list, the function has followed three words since Linux 4.8. */
#define WORDS_BEFORE_FUNCTION 3

/* A rule of the catalogue, and what follows from it for the programs. */
struct rule {
	const struct work_class *class;
	const struct span_rule *span;
	enum run_slot slot;
	bool is_hcall;
};

/* The hook that is being described, and whether its event had all that was asked of it. */
struct draft {
	struct planned_hook *planned;
	struct hook *hook;
	const struct event_type *type;
	const char *missing_field;
};

int hooks_start(struct hook_set *set, const struct plan *plan, struct error *err)
{
	const char *folder = plan->tracepoints.folder;
	const char *header = read_text(&set->type_table.arena, "%s/events/header_page", folder);

	set->plan = plan;
	set->long_size = set->type_table.long_size =
		header ? parse_header_page(header).long_size : 0;
	if (!set->long_size)
		return error_set(err, "%s/events/header_page does not give the size of a long",
				 folder);
	array_extend_to(&set->kinds, 1);
	return 0;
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

static enum run_slot slot_of(const struct work_class *class, const struct span_rule *span)
{
	/* Most hrtimers run in a hard irq. */
	if (class->level == LEVEL_HARDIRQ || span->raise_rule == RAISE_EXPIRY)
		return SLOT_HARDIRQ;
	if (class->level == LEVEL_TASK)
		return SLOT_WORK;
	return span->function ? SLOT_CALLBACK : SLOT_SOFTIRQ;
}

static enum naming naming_of(const struct rule *rule)
{
	if (rule->is_hcall)
		return NAMED_NEVER;
	if (rule->span->name_field)
		return NAMED_BY_HANDLER;
	if (rule->span->function)
		return NAMED_BY_FUNCTION;
	return rule->span->number_names ? NAMED_BY_FORMAT : NAMED_BY_EVENT;
}

/* A raw program has the key as its first argument. */
static void describe_raw(const struct hook_set *set, const struct rule *rule, struct draft *draft)
{
	struct hook *hook = draft->hook;

	draft->planned->is_raw = true;
	hook->key.kind = SPOT_ARGUMENT_1;
	if (rule->span->number)
		hook->number = hook->key;
	/* By its exit, a work item or a timer may have been freed. */
	if (hook->role == ROLE_ENTRY && rule->span->function)
		hook->function = (struct spot){ (uint16_t)(WORDS_BEFORE_FUNCTION * set->long_size),
						(uint8_t)set->long_size,
						rule->span->function_is_argument ? SPOT_ARGUMENT_2
										 : SPOT_MEMBER };
}

static void describe_fields(const struct rule *rule, struct draft *draft)
{
	struct hook *hook = draft->hook;
	bool begins = hook->role == ROLE_ENTRY || hook->role == ROLE_HCALL_ENTRY;

	hook->key = integer_spot(draft, rule->span->key);
	if (hook->role == ROLE_RAISE) {
		if (rule->span->raise_rule == RAISE_EXPIRY)
			hook->time = integer_spot(draft, "expires");
		return;
	}
	hook->number = integer_spot(draft, rule->span->number);
	if (begins || rule->span->duration) {
		hook->name = string_spot(draft, rule->span->name_field);
		hook->function = integer_spot(draft, rule->span->function);
		hook->time = integer_spot(draft, rule->span->raise ? "now" : rule->span->duration);
	}
	if (!begins)
		hook->result = integer_spot(draft, rule->span->result);
}

static int add_hook(struct hook_set *set, const struct rule *rule, const char *tracepoint,
		    enum hook_role role, struct error *err)
{
	static const uint8_t raises[] = {
		[RAISE_NONE] = RAISED_NEVER,
		[RAISE_FIRST_ON_CPU] = RAISED_ON_CPU,
		[RAISE_LATEST] = RAISED_ANYWHERE,
		[RAISE_EXPIRY] = RAISED_BY_EXPIRY,
	};
	struct draft draft;

	if (begin_draft(set, tracepoint, role, &draft, err) < 0)
		return -1;
	draft.hook->kind = (uint8_t)(set->kinds.count - 1);
	draft.hook->raise = raises[rule->span->raise_rule];
	draft.hook->slot = rule->slot;
	if (!rule->is_hcall && rule->slot != SLOT_HARDIRQ)
		describe_raw(set, rule, &draft);
	else
		describe_fields(rule, &draft);
	if (naming_of(rule) == NAMED_BY_FORMAT && role == ROLE_ENTRY)
		set->softirq_name_count =
			print_format_value_names(draft.type, set->softirq_names, SOFTIRQ_SLOTS);
	return end_draft(&draft, err);
}

/* @event is the rule's entry, or its exit if it has none. */
static int add_kind(struct hook_set *set, const struct rule *rule, const char *event,
		    struct error *err)
{
	struct arena *arena = &set->type_table.arena;
	const char *stem = arena_printf(arena, "%.*s", (int)(strrchr(event, '_') - event), event);
	const char *exit = rule->span->end;
	bool is_hcall = rule->is_hcall;

	if (strchr(exit, '*'))
		exit = arena_printf(arena, "%s%s", stem, strrchr(exit, '_'));
	if (!plan_find_tracepoint(set->plan, exit))
		return 0;

	bool has_delay = plan_find_tracepoint(set->plan, rule->span->raise);

	*array_push(&set->kinds) = (struct work_kind){
		.class = rule->class->name,
		.naming = naming_of(rule),
		.event_stem = strchr(stem, ':') + 1,
		.has_number = rule->span->number,
		.has_handled = rule->span->result,
		.has_delay = has_delay,
	};
	if (!rule->span->begin)
		return add_hook(set, rule, exit, ROLE_WHOLE_RUN, err);
	if ((has_delay && add_hook(set, rule, rule->span->raise, ROLE_RAISE, err) < 0) ||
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

static int add_rule(struct hook_set *set, const struct work_class *class,
		    const struct span_rule *span, struct error *err)
{
	const struct rule rule = { class, span, slot_of(class, span), class->kind == KIND_HCALL };

	for (size_t i = 0; !span->host_class && i < set->plan->events.count; i++) {
		const char *event = set->plan->events.items[i].tracepoint;

		if (event && !fnmatch(span->begin ? span->begin : span->end, event, 0) &&
		    add_kind(set, &rule, event, err) < 0)
			return -1;
	}
	return 0;
}

int hooks_add_class(struct hook_set *set, const char *name, struct error *err)
{
	if (name && hooks_have_class(set, name))
		return 0;
	FOR_EACH_CLASS(class) {
		if (!class_serves(class, USE_TRIGGER) || (name && strcmp(name, class->name) != 0))
			continue;
		FOR_EACH_RULE(span, class)
			if (add_rule(set, class, span, err) < 0)
				return -1;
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
	} else {
		draft.hook->number = integer_spot(&draft, "target_cpu");
	}
	return end_draft(&draft, err);
}

void hooks_free(struct hook_set *set)
{
	free(set->hooks.items);
	free(set->kinds.items);
	type_table_free(&set->type_table);
}
