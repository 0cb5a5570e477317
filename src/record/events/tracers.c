#include "record/events/tracers.h"

#include <string.h>

#include "record/host/system.h"

enum {
	FUNCTION_GRAPH,
	TIMERLAT,
	OSNOISE
};

static const struct tracer tracers[] = {
	[FUNCTION_GRAPH] = { "function",
			     "function_graph",
			     "CONFIG_FUNCTION_GRAPH_TRACER",
			     "6.11",
			     { "ftrace:funcgraph_entry", "ftrace:funcgraph_exit" },
			     .takes_functions = true },
	[TIMERLAT] = { "timerlat",
		       "timerlat",
		       "CONFIG_TIMERLAT_TRACER",
		       "5.14",
		       { "ftrace:timerlat" } },
	[OSNOISE] = { "osnoise", "osnoise", "CONFIG_OSNOISE_TRACER", "5.14", { "ftrace:osnoise" } },
};

const struct tracer *tracer_of_class(const char *class_name)
{
	for (size_t i = 0; i < ARRAY_SIZE(tracers); i++)
		if (!strcmp(tracers[i].class_name, class_name))
			return &tracers[i];
	return NULL;
}

const struct tracer *tracer_for_both(const struct tracer *first, const struct tracer *second)
{
	if (!first)
		return second;
	if (first == &tracers[FUNCTION_GRAPH] || second == &tracers[FUNCTION_GRAPH])
		return NULL;
	/* The noise events also fire under timerlat, for the noise that its threads meet. */
	return &tracers[TIMERLAT];
}

bool folder_has_tracer(const char *folder, const char *name)
{
	SCOPED(arena_free) struct arena arena = { 0 };

	for (char *rest = read_text(&arena, "%s/available_tracers", folder); rest;)
		if (!strcmp(strsep(&rest, " "), name))
			return true;
	return false;
}
