/* What --time and -C select. */
#pragma once

#include "base/parse.h"

struct selection {
	int64_t from, to;	     /* both inside */
	const struct cpu_list *cpus; /* NULL for all */
	/*
	 * If this is set, the selection is one of the windows into which that one is cut. So that
	 * they add up, what counts only as a whole need only end in this one.
	 */
	const struct selection *series;
	/* The sums of runs must tell tasks apart, which the stored ones do not. */
	bool splits_tasks;
};

#define SELECT_EVERYTHING ((struct selection){ .to = INT64_MAX })

static inline bool selection_is_everything(const struct selection *selection)
{
	return selection->from <= 0 && selection->to == INT64_MAX && !selection->cpus &&
	       !selection->splits_tasks;
}

static inline bool selection_has_cpu(const struct selection *selection, int64_t cpu)
{
	return !selection->cpus ||
	       (cpu >= 0 && cpu < LIMIT_CPUS && cpu_list_has(selection->cpus, (int)cpu));
}
