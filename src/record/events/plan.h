/* The events to record: -k and -e, resolved against this kernel. */
#pragma once

#include "record/events/pmu.h"
#include "record/events/tracepoints.h"
#include "record/options.h"

struct planned_event {
	const char *name;
	const char *tracepoint; /* "system:name", or NULL */
	const char *filter;	/* or NULL */
	const struct pmu *pmu;	/* NULL for tracepoints, and for generic events unless hybrid */
	/* Type, config, modifiers and rate. A tracepoint's config is left to the back end. */
	struct perf_event_attr attr;
	uint32_t group_size; /* 1 for a lone event; 0 for a member, which follows its leader */
	bool reads_counters; /* :S */
	double scale;	     /* from a count to `unit`; 0 if there is none */
	const char *unit;
};

typedef ARRAY(struct planned_event) planned_events;

struct plan {
	const struct options *options;
	planned_events events;
	const char *needs_perf; /* the first thing that ftrace cannot record, or NULL */
	bool uses_perf;
	bool is_misuse; /* plan_make() failed on the syntax, not on what the kernel has */
	struct tracepoints tracepoints;
	struct pmu_list pmus;
	struct arena arena;
};

/* Call plan_free() whatever the result. */
int plan_make(struct plan *plan, const struct options *options, struct error *err);
/* Adds the formats of the planned tracepoints. */
int plan_add_formats(const struct plan *plan, struct tracing_metadata *meta, struct error *err);
void plan_print(const struct plan *plan, const char *backend);
void plan_free(struct plan *plan);
