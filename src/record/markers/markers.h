/*
 * Collects what programs write to the top-level trace_marker, for either back end.
 *
 * Markers get an ftrace instance of their own, which is never switched off. The kernel gives up on
 * a marker at the first instance that refuses it, so one that is stopped, kept to some CPUs or left
 * by kill -9 would make the writes fail for every program and every other tracer.
 *
 *   kernel             how the markers reach the instance
 *   6.17 and later     the option copy_trace_marker copies those of every program
 *   older              the command sees our trace_marker in the place of the top-level one
 *
 * What cannot be collected is counted in the top-level buffer, and told of at the end.
 */
#pragma once

#include "record/events/plan.h"
#include "record/ftrace/instance.h"
#include "record/markers/queue.h"

struct recording;

enum marker_route {
	MARKERS_UNREACHED, /* only writes to the instance's own trace_marker arrive */
	MARKERS_COPIED,
	MARKERS_REDIRECTED,
};

/* Zeroed, it collects nothing and has no queues. */
struct markers {
	struct instance instance;
	enum marker_route route;
	struct ring_layout layout;
	uint64_t buffer_size; /* for each CPU */
	uint64_t event_id;    /* of MARKER_EVENT */
	ARRAY(struct marker_queue) queues;
	bool stopped;
	struct error obstacle;	 /* why the top-level markers are not copied */
	int64_t top_level_count; /* of its entries at the start, or NO_VALUE if it is in use */
};

/* These work on `recording->markers`, and do nothing unless the plan has the class. */
int markers_open(struct recording *recording, struct error *err);
int markers_start(struct recording *recording, struct error *err);
int markers_stop(struct recording *recording, struct error *err);
/* Adds to the recording's totals of events and losses. */
int markers_count(struct recording *recording, struct error *err);
void markers_warn(const struct recording *recording);
void markers_close(struct markers *markers);

/* Gives NULL if the markers of @cpu are not collected. */
struct marker_queue *markers_queue(const struct markers *markers, int cpu);
/* Adds to @queue all that its CPU has written so far. */
int markers_read(struct recording *recording, struct marker_queue *queue, struct error *err);
