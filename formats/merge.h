/*
 * Merges the lanes of a binary trace by time. A lane is a row of events that is in order already,
 * such as one CPU's buffer. Its reader keeps a short queue of the lane's next events.
 *
 * To pick each event from a heap costs more than to decode it, since the CPU cannot guess which
 * lane is next. So the merge works in rounds. The horizon is the earliest end of a queue. No event
 * that is still to be queued can come before it, so all up to there are sorted at once:
 *
 *   lane A   100 140 180 | ...          horizon: 170, where the queue of B ends
 *   lane B   120 170 | ...              round:   100 120 130 140 170
 *   lane C   130, and no more           A keeps 180; A and B are topped up; C is closed
 *
 * Among equal times, the lane of lower rank goes first.
 */
#pragma once

#include "base/containers/heap.h"
#include "base/containers/key_runs.h"
#include "base/error.h"
#include "base/util.h"
#include "event/event.h"

/* This many bytes may be read from the start of a plain event's payload, whatever its size. */
#define PAYLOAD_SLACK 80
#define EVENTS_AHEAD 32
/* The queues and blocks of this many lanes stay in the cache. */
#define FEW_LANES 16

/* Most events are plain: tracepoints with nothing but these. Any other has no type here. */
struct queued_event {
	int64_t time;
	const struct event_type *type;
	const uint8_t *payload;
	union {
		uint64_t ip;
		uint64_t place; /* if there is no type: tells the reader which event is meant */
	};
	int32_t cpu, tid, pid;
	uint16_t origin, payload_size;
};

/* A reader embeds this in its own state. Zeroed, and with a rank that no other has, it is ready. */
struct merge_lane {
	int64_t rank;  /* may change while the queue is empty */
	bool is_ended; /* no event follows those in the queue */
	/*
	 * Payloads point into the reader's blocks. A reader that moves on to a new block sets this
	 * to `count`. The old block is free once the merge has counted it down to 0.
	 */
	uint32_t in_old_block;
	uint32_t first, count, capacity;
	struct queued_event *queue;
	int64_t last_time; /* in the queue, as the merge noted it when that was filled */
};

/* Events that are in order and at hand. Whoever takes some moves `at` on. */
struct event_row {
	const struct queued_event **at, **end;
	bool is_scattered; /* over so many lanes that each has left the cache before its turn */
};

/*
 * A caller who only counts the events of one type may set `type`, before the first event. The
 * reader then leaves out those that tell nothing else: each follows another event of its CPU, and
 * the next one of its CPU and task comes too soon for that CPU to have been offline.
 */
struct unheeded_events {
	bool is_allowed; /* says the reader: no gap is known, and no type has two origins */
	const struct event_type *type;
	int64_t left_out;
};

#define LONGEST_PAUSE 1000000

struct merge {
	/* What is left of the round. A reader lowers `row.end` to see each event go out. */
	struct event_row row;
	const struct queued_event **end;
	struct unheeded_events unheeded;

	/*
	 * Appends to the queue, as far as it has room and times do not fall. If the queue is empty,
	 * it must add an event or end the lane.
	 */
	int (*fill)(void *reader, struct merge_lane *lane, struct error *err);
	void (*close)(void *reader, struct merge_lane *lane); /* may be NULL */
	void *reader;

	merge_heap waiting;
	ARRAY(struct heap_item) in_round;
	ARRAY(const struct queued_event *) firsts; /* of those lanes */
	ARRAY(const struct queued_event *) order;
	struct key_runs keys;
};

/* Adds a lane whose first event is at @time or later. `fill` may call this. */
void merge_add(struct merge *merge, struct merge_lane *lane, int64_t time);
/* Starts the next round, which ends the life of the last one's events. Gives 1, 0 or -1. */
int merge_next_round(struct merge *merge, struct error *err);
/* Closes the lanes that are left. */
void merge_free(struct merge *merge);

static inline size_t merge_lane_count(const struct merge *merge)
{
	return merge->waiting.count + merge->in_round.count;
}

/* Gives 1 if merge->row.at points to an event, 0 at the end, or -1. */
static inline int merge_peek(struct merge *merge, struct error *err)
{
	return likely(merge->row.at != merge->end) ? 1 : merge_next_round(merge, err);
}

/* Call this at each event of a row that is scattered. */
__attribute__((always_inline)) static inline void
event_row_prefetch(const struct queued_event **at, const struct queued_event **end)
{
	if (unlikely(end - at <= EVENTS_AHEAD))
		return;

	const uint8_t *payload = at[EVENTS_AHEAD / 2]->payload;

	__builtin_prefetch(&at[EVENTS_AHEAD]->payload_size);
	__builtin_prefetch(payload);
	__builtin_prefetch((const void *)((uintptr_t)payload + 64));
	__builtin_prefetch((const void *)((uintptr_t)payload + PAYLOAD_SLACK - 1));
}

/* Gives the time that the next event in the queue must not fall below. */
static inline int64_t lane_last_time(const struct merge_lane *lane)
{
	return lane->count ? lane->queue[lane->first + lane->count - 1].time : INT64_MIN;
}

/* Sets what differs between plain events. @event must have been made by event_init(). */
static inline void event_set_plain(struct event *event, const struct queued_event *plain)
{
	event->time = plain->time;
	event->cpu = plain->cpu;
	event->tid = plain->tid;
	event->pid = plain->pid;
	event->origin = plain->origin;
	event->type = plain->type;
	event->payload = plain->payload;
	event->payload_size = plain->payload_size;
	event->ip = plain->ip;
}
