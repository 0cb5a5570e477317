/* The events to record: -k and -e, resolved against this kernel. */
#pragma once

#include "record/events/pmu.h"
#include "record/events/tracepoints.h"
#include "record/events/tracers.h"
#include "record/options.h"

/* A write to trace_marker is this event, which cannot be enabled as others are. */
#define MARKER_EVENT "ftrace:print"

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

/* The PMU that ties an event to some CPUs, as a hybrid core's and an uncore unit do; or NULL. */
static inline const struct pmu *binding_pmu(const struct planned_event *event)
{
	return event->pmu && event->pmu->cpus ? event->pmu : NULL;
}

/* The members of a :S group are only read, when their leader is sampled. */
static inline bool is_sampled(const struct planned_event *event)
{
	return event->group_size || !event->reads_counters;
}

typedef ARRAY(struct planned_event) planned_events;

enum marker_demand {
	MARKERS_UNWANTED,
	MARKERS_BY_DEFAULT,
	MARKERS_NAMED,
};

struct plan {
	const struct options *options;
	planned_events events;
	const struct tracer *tracer; /* or NULL */
	enum marker_demand markers;
	const char *needs_perf; /* the first thing that ftrace cannot record, or NULL */
	bool uses_perf;
	struct tracepoints tracepoints;
	struct pmu_list pmus;
	struct arena arena;
};

/* Wrong syntax is a usage error. Call plan_free() whatever the result. */
int plan_make(struct plan *plan, const struct options *options, struct error *err);
/* Gives the event that samples "system:name", or NULL. @tracepoint may be NULL. */
const struct planned_event *plan_find_tracepoint(const struct plan *plan, const char *tracepoint);
/* Tells whether events hold addresses of the kernel's data, which then needs its symbols. */
bool plan_names_data(const struct plan *plan);
/* Adds the formats of the planned tracepoints, and of the tracer's events. */
int plan_add_formats(const struct plan *plan, struct tracing_metadata *meta, struct error *err);
void plan_print(const struct plan *plan, const char *backend);
void plan_free(struct plan *plan);
