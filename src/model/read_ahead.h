/*
 * Decodes and merges a trace's events on a second thread, while the caller works on earlier ones.
 *
 * The second thread calls trace_next(), and packs each event with all that it points to into a
 * batch. Full batches pass to the caller through a relay, and come back when they have been read:
 *
 *   second thread   fill 1 | fill 2 | fill 3 | ... waits if all batches are full
 *   caller          waits  | read 1 | read 2 | ...
 *
 * A batch belongs to one thread at a time, and an event's pointers last until the next call. From
 * read_ahead_start() to read_ahead_stop() the trace belongs to the second thread. The caller may
 * read only its info, its kernel_strings and the types of the events that it has been given, since
 * those no longer change. An error reaches the caller after all the events before it.
 */
#pragma once

#include "base/relay.h"
#include "formats/trace.h"

struct read_ahead {
	struct event_row row; /* what is left of the current batch */
	uint64_t bytes_done;  /* as in struct trace, which is the other thread's meanwhile */
	bool holds_batch;
	char padding[128];

	struct trace *trace;
	struct relay relay;
	int status; /* of the last trace_next(), once the relay is closed */
	struct error error;
};

/* Gives NULL if a second thread would not pay or cannot be had: then use trace_next(). */
struct read_ahead *read_ahead_start(struct trace *trace);
/* Accepts NULL. */
void read_ahead_stop(struct read_ahead *ahead);
/* Works as trace_next() does, with ahead->row in place of the merge's. */
int read_ahead_next(struct read_ahead *ahead, struct event *event, struct error *err);
