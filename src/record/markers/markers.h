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

#include "formats/tracedat/ring.h"
#include "record/events/plan.h"
#include "record/ftrace/instance.h"

struct recording;

struct marker {
	uint64_t time;
	int64_t lost; /* how many were lost just before it, or NO_VALUE if some were */
	void *payload;
	size_t size;
};

/* One CPU's markers that were read and are not yet journalled, oldest first. */
struct marker_queue {
	int cpu;
	int fd;
	bool is_watched;
	ARRAY(struct marker) waiting;
	size_t next; /* the markers before this one are done with */
};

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
	uint64_t taken, dropped;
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
/* Takes the oldest marker if it is from @time or before, or gives NULL. It lasts until a read. */
const struct marker *markers_take(struct markers *markers, struct marker_queue *queue,
				  uint64_t time);
/* Drops the markers before @time, where a gap ends. Inside it they would hide the gap. */
void markers_drop(struct markers *markers, struct marker_queue *queue, uint64_t time);
