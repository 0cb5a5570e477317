/* Which tracepoints get a program, and where this kernel keeps their fields. */
#pragma once

#include "event/print/format.h"
#include "record/bpf/shared.h"
#include "record/events/plan.h"

enum naming {
	NAMED_BY_HANDLER,  /* a row's `what` is in kwork_names */
	NAMED_BY_FUNCTION, /* it is an address */
	NAMED_BY_FORMAT,   /* the event's format names the numbers */
	NAMED_BY_EVENT,
	NAMED_NEVER,
};

/* What one pair of entry and exit events times. */
struct work_kind {
	const char *class;
	enum naming naming;
	const char *event_stem;
	bool has_number, has_handled, has_delay;
};

struct planned_hook {
	const char *tracepoint;
	bool is_raw;
	struct hook hook;
};

/* Zeroed, it is empty. */
struct hook_set {
	const struct plan *plan;
	ARRAY(struct planned_hook) hooks;
	ARRAY(struct work_kind) kinds; /* by hook.kind, from 1 */
	struct value_name softirq_names[SOFTIRQ_SLOTS];
	size_t softirq_name_count;
	uint32_t long_size; /* the kernel's */
	struct type_table type_table;
};

int hooks_start(struct hook_set *set, const struct plan *plan, struct error *err);
/* Hooks the planned events of the class @name, or of every class if it is NULL. Once is enough. */
int hooks_add_class(struct hook_set *set, const char *name, struct error *err);
/* @role is ROLE_SWITCH, ROLE_WAKING or ROLE_BIRTH. Once is enough. */
int hooks_add_task_event(struct hook_set *set, enum hook_role role, struct error *err);
/* Whether any class's runs can leave a CPU with their task. */
bool hooks_have_task_runs(const struct hook_set *set);
bool hooks_have_class(const struct hook_set *set, const char *class);
void hooks_free(struct hook_set *set);
