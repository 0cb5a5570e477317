/* perf cannot open the event of markers, so the recorder makes up its attribute and samples. */
#pragma once

#include "formats/perf/write_header.h"
#include "record/perf/counters.h"

/* Adds the event after all those of @set, and its format to @meta, if markers are collected. */
int marker_add_event(struct perf_header *header, struct tracing_metadata *meta,
		     const struct event_set *set, struct error *err);
int marker_put_sample(struct buffer *out, const struct event_set *set, const struct marker *marker,
		      int cpu, struct error *err);
