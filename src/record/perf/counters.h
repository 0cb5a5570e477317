/* The plan's events, opened with perf_event_open(). */
#pragma once

#include "record/backend.h"
#include "record/host/tasks.h"

/* One event on one CPU, and with -p for one thread. */
struct counter {
	int fd;
	int cpu; /* -1 for wherever the thread runs */
	uint64_t id;
	uint64_t latest; /* reading, if it is counted */
};

struct opened_event {
	const struct planned_event *planned;
	struct perf_event_attr attr; /* as the file describes it */
	bool is_counted;	     /* it cannot be sampled, so it is read at intervals */
	ARRAY(struct counter) counters;
};

/* Zeroed, it is empty. */
struct event_set {
	/* The plan's events in order, then a dummy that reports tasks and owns the buffers. */
	ARRAY(struct opened_event) events;
	struct planned_event dummy;
	task_list threads; /* of -p */
	clockid_t clock;
	bool has_addresses; /* every sample has an ip; without -g a tracepoint's says nothing */
};

/* Leaves them disabled. The kernel wakes the reader after each @watermark bytes on a CPU. */
int event_set_open(struct event_set *set, const struct recording *recording, uint32_t watermark,
		   struct error *err);
int opened_event_switch(const struct opened_event *event, bool on, struct error *err);
/* Either the events whose samples carry running totals, or the others. */
int event_set_switch(const struct event_set *set, bool with_totals, bool on, struct error *err);
/* How many records the kernel has dropped on @cpu; 0 before Linux 6.0, which does not say. */
uint64_t event_set_lost(const struct event_set *set, int cpu);
void event_set_close(struct event_set *set);

static inline struct opened_event *event_set_dummy(const struct event_set *set)
{
	return &set->events.items[set->events.count - 1];
}
