/* A trace's events, decoded and merged on a second thread while the caller works on earlier ones.
 */
#pragma once

#include "base/relay.h"
#include "formats/trace.h"

/* Most events are samples with nothing but these and a payload, which follows. */
struct packed_event {
	int64_t time;
	const struct event_type *type; /* NULL if a whole struct event follows instead */
	uint64_t ip;
	int32_t cpu, tid, pid;
	uint16_t origin;
	uint16_t payload_size;
};

struct read_ahead {
	const uint8_t *at, *end; /* what is left of the current batch */
	uint64_t bytes_done;	 /* as in struct trace, which is the other thread's meanwhile */
	bool holds_batch;
	char padding[128];

	struct trace *trace;
	struct relay relay;
	int status; /* of the last trace_next(), once the relay is closed */
	struct error error;
};

/*
 * NULL if it would not pay or cannot be done: go on with trace_next(). Otherwise, until
 * read_ahead_stop(), use only the trace's info and kernel_strings, and the types of events read.
 */
struct read_ahead *read_ahead_start(struct trace *trace);
/* Accepts NULL. */
void read_ahead_stop(struct read_ahead *ahead);
int read_ahead_next_slowly(struct read_ahead *ahead, struct event *event, struct error *err);

/* As trace_next(). */
static inline int read_ahead_next(struct read_ahead *ahead, struct event *event, struct error *err)
{
	const struct packed_event *packed = (const void *)ahead->at;

	if (unlikely(ahead->at == ahead->end || !packed->type))
		return read_ahead_next_slowly(ahead, event, err);
	__builtin_prefetch(ahead->at + 1024);
	event->time = packed->time;
	event->kind = EVENT_SAMPLE;
	event->cpu = packed->cpu;
	event->tid = packed->tid;
	event->pid = packed->pid;
	event->origin = packed->origin;
	event->type = packed->type;
	event->payload = (const uint8_t *)(packed + 1);
	event->payload_size = packed->payload_size;
	event->in_user = false;
	event->ip = packed->ip;
	event->period = 1;
	event->stack = (struct event_stack){ 0 };
	event->counters = NULL;
	ahead->at += sizeof(*packed) + align_size(packed->payload_size);
	return 1;
}
