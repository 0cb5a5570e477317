#include "record/perf/ring.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/util.h"

/* Records other than samples end in time, CPU and id. */
#define TRAILER_TIME_FROM_END 24
#define LOST_COUNT_OFFSET 16

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

bool ring_map(struct record_ring *ring, int cpu, int fd, size_t size, bool samples_have_ip)
{
	uint8_t *base = mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (base == MAP_FAILED)
		return false;
	*ring = (struct record_ring){
		.cpu = cpu,
		.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0),
		.control = (void *)base,
		.data = base + page_size(),
		.size = size,
		/* The time follows the header, the id, perhaps the ip, and the tids. */
		.time_offset = samples_have_ip ? 32 : 24,
	};
	if (ring->fd < 0)
		munmap(base, page_size() + size);
	return ring->fd >= 0;
}

size_t ring_waiting(const struct record_ring *ring)
{
	uint64_t head = *(const volatile __u64 *)&ring->control->data_head;

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	/* A 32-bit kernel's head wraps at 4 GiB, and so does this difference there. */
	size_t waiting = (size_t)(head - ring->tail);

	/* A kernel may for a moment show an older head, which can lie before the tail. */
	return waiting <= ring->size ? waiting : 0;
}

void ring_release(struct record_ring *ring)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	*(volatile __u64 *)&ring->control->data_tail = ring->tail;
}

/* Records are made of aligned words, so no word is split by the buffer's end. */
static const void *word_at(const struct record_ring *ring, uint64_t position)
{
	return ring->data + (position & (ring->size - 1));
}

static uint64_t number_at(const struct record_ring *ring, uint64_t position)
{
	return *(const uint64_t *)word_at(ring, position);
}

static uint64_t time_at(const struct record_ring *ring, uint64_t position)
{
	const struct perf_event_header *header = word_at(ring, position);

	return number_at(ring, position + (header->type == PERF_RECORD_SAMPLE
						   ? ring->time_offset
						   : header->size - TRAILER_TIME_FROM_END));
}

uint64_t ring_first_time(const struct record_ring *ring, uint64_t fallback)
{
	return ring_waiting(ring) ? time_at(ring, ring->tail) : fallback;
}

uint64_t ring_last_time(const struct record_ring *ring)
{
	uint64_t time = ring->taken_until, end = ring->tail + ring_waiting(ring);

	for (uint64_t at = ring->tail; at < end;
	     at += ((const struct perf_event_header *)word_at(ring, at))->size)
		time = MAX(time, time_at(ring, at));
	return time;
}

size_t ring_before_loss(const struct record_ring *ring, size_t size)
{
	for (size_t at = 0; at < size;) {
		const struct perf_event_header *header = word_at(ring, ring->tail + at);

		if (header->type == PERF_RECORD_LOST)
			return at;
		at += header->size;
	}
	return size;
}

static bool is_inside(const struct record_ring *ring, uint64_t sample,
		      const struct time_window *window)
{
	uint64_t time = number_at(ring, sample + ring->time_offset);

	return time >= window->start && time <= window->end &&
	       (time >= ring->outage.end || time <= ring->outage.start);
}

static void add_parts(const struct record_ring *ring, uint64_t from, uint64_t to, ring_parts *out)
{
	size_t size = (size_t)(to - from);
	size_t first = MIN(size, ring->size - (from & (ring->size - 1)));

	if (first)
		*array_push(out) = (struct iovec){ (void *)word_at(ring, from), first };
	if (size > first)
		*array_push(out) = (struct iovec){ (void *)ring->data, size - first };
}

size_t ring_take(struct record_ring *ring, size_t size, const struct time_window *window,
		 ring_parts *out)
{
	uint64_t start = ring->tail, unlisted = start, at = start, last = start;

	out->count = 0;
	while (at - start < size) {
		const struct perf_event_header *header = word_at(ring, at);
		uint64_t next = at + header->size;

		if (unlikely(header->type == PERF_RECORD_LOST)) {
			ring->lost += number_at(ring, at + LOST_COUNT_OFFSET);
		} else if (likely(header->type == PERF_RECORD_SAMPLE)) {
			if (likely(is_inside(ring, at, window))) {
				ring->samples++;
			} else {
				add_parts(ring, unlisted, at, out);
				unlisted = next;
			}
		}
		last = at;
		at = next;
	}
	if (at != start)
		ring->taken_until = time_at(ring, last);
	add_parts(ring, unlisted, at, out);
	ring->tail = at;
	return (size_t)(at - start);
}

void ring_discard(struct record_ring *ring, size_t keep, const struct time_window *window)
{
	uint64_t at = ring->tail, end = at + ring_waiting(ring);

	while (end - at > keep) {
		const struct perf_event_header *header = word_at(ring, at);

		if (header->type == PERF_RECORD_LOST) {
			ring->lost += number_at(ring, at + LOST_COUNT_OFFSET);
			ring->unmarked += number_at(ring, at + LOST_COUNT_OFFSET);
		} else if (header->type == PERF_RECORD_SAMPLE && is_inside(ring, at, window)) {
			ring->discarded++;
			ring->unmarked++;
		}
		at += header->size;
	}
	ring->tail = at;
	ring_release(ring);
}

void ring_unmap(struct record_ring *ring)
{
	munmap(ring->control, page_size() + ring->size);
	close(ring->fd);
}
