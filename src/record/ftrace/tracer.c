#include "record/ftrace/tracer.h"

#include <errno.h>

static int choose_functions(const struct instance *instance, const struct plan *plan,
			    struct error *err)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	const struct options *options = plan->options;

	for (size_t i = 0; i < options->functions.count; i++) {
		const char *glob = options->functions.items[i];

		/* Without the newline the kernel would not say that nothing matches. */
		if (instance_write(instance, "set_ftrace_filter",
				   arena_printf(&arena, "%s\n", glob), err) == 0)
			continue;
		if (errno != EINVAL)
			return error_prefix(err, "--function needs CONFIG_DYNAMIC_FTRACE");
		return error_set(err,
				 "--function: the kernel can trace no function '%s': choose from "
				 "%s/available_filter_functions",
				 glob, plan->tracepoints.folder);
	}
	return 0;
}

int tracer_set_up(struct instance *instance, const struct plan *plan, struct error *err)
{
	if (!plan->tracer)
		return 0;
	if (!folder_has_tracer(instance->folder, plan->tracer->name))
		return error_set(err,
				 "before Linux %s the tracer %s cannot run in an instance, and "
				 "would disturb other tracing: record with trace-cmd record -p %s, "
				 "whose file kwork-analyze reads",
				 plan->tracer->in_instances_since, plan->tracer->name,
				 plan->tracer->name);
	if (choose_functions(instance, plan, err) < 0 || instance_guard(instance, err) < 0)
		return -1;
	if (instance_write(instance, "current_tracer", plan->tracer->name, err) == 0)
		return 0;
	if (errno != EBUSY)
		return -1;
	return error_set(err,
			 "the tracer %s is kept busy by other tracing, such as rtla's: stop that "
			 "first",
			 plan->tracer->name);
}
