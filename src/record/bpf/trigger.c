#include "record/bpf/trigger.h"

#include <stdio.h>
#include <string.h>

#include "catalog/limit.h"

/* The programs see one run or wait at a time, and compare its name or number for equality. */
static int take_limit(struct trigger *trigger, const struct class_limit *limit, struct error *err)
{
	if (strcmp(limit->statistic, "max") != 0 || limit->comparison[0] != '<')
		return error_set(err,
				 "a trigger fires at one long run or wait, so it takes only max "
				 "with < or <=, as in 'softirq NET_RX delay max < 2ms'");
	if (limit->cpus || limit->tids)
		return error_set(err, "cpu= and tid= are for budgets; -C narrows a trigger's CPUs");

	bool is_any = !strcmp(limit->name, ANY_NAME);

	if (!*limit->name || strlen(limit->name) >= sizeof(trigger->name))
		return error_set(err, "a name has 1 to %zu bytes", sizeof(trigger->name) - 1);
	if (!is_any && !limit->is_short && strpbrk(limit->name, "*?"))
		return error_set(err, "a trigger takes one name or *, not the pattern '%s'",
				 limit->name);
	snprintf(trigger->name, sizeof(trigger->name), "%s", is_any ? "" : limit->name);
	trigger->class = limit->class;
	trigger->on_delay = !strcmp(limit->metric, "delay");
	/* It fires above `ns`, and `<` is broken by the bound itself. */
	trigger->ns = MAX((int64_t)limit->bound - !strcmp(limit->comparison, "<"), 0);
	return 0;
}

int trigger_parse(struct trigger *trigger, const char *text, struct error *err)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	struct class_limit limit;
	int status = limit_parse(&limit, text, USE_TRIGGER, &arena, err);

	*trigger = (struct trigger){ .text = text };
	if (status == 0)
		return error_set(err, "it has no limit, such as 'softirq.delay>2ms'");
	return status < 0 ? -1 : take_limit(trigger, &limit, err);
}
