/* What --time and -C select. */
#pragma once

#include "base/parse.h"

struct selection {
	int64_t from, to;	     /* both inside */
	const struct cpu_list *cpus; /* NULL for all */
	bool takes_earlier_starts;   /* an interval need only end inside, so that windows add up */
};

#define SELECT_EVERYTHING ((struct selection){ 0, INT64_MAX, NULL, false })

static inline bool selection_is_everything(const struct selection *selection)
{
	return selection->from <= 0 && selection->to == INT64_MAX && !selection->cpus;
}

static inline bool selection_has_cpu(const struct selection *selection, int64_t cpu)
{
	return !selection->cpus ||
	       (cpu >= 0 && cpu < LIMIT_CPUS && cpu_list_has(selection->cpus, (int)cpu));
}
