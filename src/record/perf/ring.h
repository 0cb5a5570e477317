/* One CPU's mapped buffer of perf records. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

#include "base/containers/array.h"

/* Events are switched on and off one by one. Only between these times were all of them on. */
struct time_window {
	uint64_t start, end;
};

struct record_ring {
	int cpu;
	int fd; /* its own, so that the buffer outlasts the events of a CPU that goes offline */
	uint64_t owner_id; /* of the counter that it was mapped from */
	struct perf_event_mmap_page *control;
	const uint8_t *data;
	size_t size;
	int time_offset; /* in a sample */
	uint64_t tail;
	uint64_t taken_until; /* the time of the last record that was taken, or 0 */
	/* The CPU's latest time offline. Samples strictly inside it are from a partial restart. */
	struct time_window outage;

	uint64_t samples;	 /* taken */
	uint64_t lost;		 /* as the kernel has reported in records */
	uint64_t lost_by_closed; /* as the counters that are now closed had counted */
	uint64_t discarded;	 /* samples that ring_discard() dropped */
	uint64_t unmarked; /* lost or discarded, and not yet told of by a record in the output */
};

typedef ARRAY(struct iovec) ring_parts;

/* @size is a power of two, and at least a page. A failure gives false, with errno set. */
bool ring_map(struct record_ring *ring, int cpu, int fd, size_t size, bool samples_have_ip);
size_t ring_waiting(const struct record_ring *ring);
/* The time of the oldest waiting record, or @fallback. */
uint64_t ring_first_time(const struct record_ring *ring, uint64_t fallback);
/* The time of the newest record, whether it waits or was taken, or 0. */
uint64_t ring_last_time(const struct record_ring *ring);
/* Gives how many of the first @size waiting bytes come before a record of a loss. */
size_t ring_before_loss(const struct record_ring *ring, size_t size);
/*
 * Consumes whole records, up to the first past @size bytes, and gives how many bytes that was. It
 * sets @out to the parts of the buffer that are to be kept, which last until ring_release().
 */
size_t ring_take(struct record_ring *ring, size_t size, const struct time_window *window,
		 ring_parts *out);
/* Lets the kernel write over what was taken. */
void ring_release(struct record_ring *ring);
/* Drops the oldest records until at most @keep bytes wait. */
void ring_discard(struct record_ring *ring, size_t keep, const struct time_window *window);
void ring_unmap(struct record_ring *ring);
