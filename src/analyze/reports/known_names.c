#include "analyze/reports/known_names.h"

#include <fnmatch.h>
#include <string.h>

#include "catalog/architectures.h"
#include "catalog/name_table.h"
#include "model/classes/block/block_io.h"

static bool rule_has_name(const struct span_rule *rule, const char *pattern)
{
	for (const struct named_number *each = rule->number_names; each && each->name; each++)
		if (!fnmatch(pattern, each->name, 0))
			return true;
	return rule->name && !fnmatch(pattern, rule->name, 0);
}

/* A class with a tracker of its own has its names in tables of its own. */
static bool tracker_has_name(const struct work_class *class, const char *name)
{
	const char *const exits[] = { vmx_exit_names, svm_exit_names, arm64_trap_names };
	bool has = false;

	for (size_t i = 0; !strcmp(class->name, "syscall") && i < architecture_count; i++)
		has |= name_table_number(architectures[i].syscalls, name) != NO_VALUE;
	for (size_t i = 0; !strcmp(class->name, "kvm") && i < ARRAY_SIZE(exits); i++)
		has |= name_table_number(exits[i], name) != NO_VALUE;
	for (size_t i = 0; !strcmp(class->name, "block") && i < BLOCK_OPERATIONS; i++)
		has |= !fnmatch(name, block_operation_names[i], 0);
	return has;
}

const char *known_name_event(const struct work_class *class, const char *name)
{
	FOR_EACH_RULE(rule, class)
		if (rule_has_name(rule, name))
			return rule->begin ? rule->begin : rule->end;
	return tracker_has_name(class, name) ? class->rules->begin : NULL;
}

bool class_runs_functions(const struct work_class *class)
{
	return class->kind == KIND_WORK && class->rules->function;
}
