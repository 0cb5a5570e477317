#include "record/events/generic.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <strings.h>

#define HARDWARE(name, alias, config)                                                              \
	{                                                                                          \
		name, alias, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config                            \
	}
#define SOFTWARE(name, alias, config)                                                              \
	{                                                                                          \
		name, alias, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config                            \
	}

static const struct generic_event named[] = {
	HARDWARE("branch-instructions", "branches", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", NULL, BRANCH_MISSES),
	HARDWARE("bus-cycles", NULL, BUS_CYCLES),
	HARDWARE("cache-misses", NULL, CACHE_MISSES),
	HARDWARE("cache-references", NULL, CACHE_REFERENCES),
	HARDWARE("cpu-cycles", "cycles", CPU_CYCLES),
	HARDWARE("instructions", NULL, INSTRUCTIONS),
	HARDWARE("ref-cycles", NULL, REF_CPU_CYCLES),
	HARDWARE("stalled-cycles-backend", "idle-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("stalled-cycles-frontend", "idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
	SOFTWARE("alignment-faults", NULL, ALIGNMENT_FAULTS),
	SOFTWARE("context-switches", "cs", CONTEXT_SWITCHES),
	SOFTWARE("cpu-clock", NULL, CPU_CLOCK),
	SOFTWARE("cpu-migrations", "migrations", CPU_MIGRATIONS),
	SOFTWARE("dummy", NULL, DUMMY),
	SOFTWARE("emulation-faults", NULL, EMULATION_FAULTS),
	SOFTWARE("major-faults", NULL, PAGE_FAULTS_MAJ),
	SOFTWARE("minor-faults", NULL, PAGE_FAULTS_MIN),
	SOFTWARE("page-faults", "faults", PAGE_FAULTS),
	SOFTWARE("task-clock", NULL, TASK_CLOCK),
};

/* In the order of the kernel's numbers. */
static const char *const caches[] = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};
static const char *const outcomes[] = {
	"loads", "load-misses", "stores", "store-misses", "prefetches", "prefetch-misses",
};

bool generic_event_at(size_t index, struct generic_event *event)
{
	if (index < ARRAY_SIZE(named)) {
		*event = named[index];
		return true;
	}
	index -= ARRAY_SIZE(named);

	size_t cache = index / ARRAY_SIZE(outcomes), outcome = index % ARRAY_SIZE(outcomes);

	if (cache >= ARRAY_SIZE(caches))
		return false;
	*event = (struct generic_event){
		.type = PERF_TYPE_HW_CACHE,
		.config = cache | (outcome / 2) << 8 | (outcome % 2) << 16,
	};
	snprintf(event->name, sizeof(event->name), "%s-%s", caches[cache], outcomes[outcome]);
	return true;
}

bool generic_event_find(const char *name, struct generic_event *event)
{
	for (size_t i = 0; generic_event_at(i, event); i++)
		if (!strcasecmp(name, event->name) ||
		    (event->alias && !strcasecmp(name, event->alias)))
			return true;
	return false;
}
