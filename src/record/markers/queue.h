/* One CPU's markers that were read and are not yet journalled, oldest first. */
#pragma once

#include "base/containers/array.h"
#include "formats/tracedat/ring.h"

struct marker {
	uint64_t time;
	int64_t lost; /* how many were lost just before it, or NO_VALUE if some were */
	void *payload;
	size_t size;
};

struct marker_queue {
	int cpu;
	int fd;
	bool is_watched;
	ARRAY(struct marker) waiting;
	size_t next; /* the markers before this one are done with */
	uint64_t taken, dropped;
};

/* Adds the events of a ring-buffer page that have the type @event_id. */
void marker_queue_add_page(struct marker_queue *queue, const struct ring_layout *layout,
			   uint64_t event_id, const uint8_t *page);
/* Takes the oldest marker if it is from @time or before, or gives NULL. */
const struct marker *marker_queue_take(struct marker_queue *queue, uint64_t time);
/* Drops the markers before @time, where a gap ends. Inside it they would hide the gap. */
void marker_queue_drop(struct marker_queue *queue, uint64_t time);
/* Frees the markers that were taken or dropped. */
void marker_queue_forget_taken(struct marker_queue *queue);
