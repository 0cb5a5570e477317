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
	size_t first_new; /* the counters from here on were opened last, and may need setting up */
	uint64_t closed_total; /* the last readings of the counters that are closed */
};

/* Zeroed, it is empty. */
struct event_set {
	const struct recording *recording;
	/* The plan's events in order, then a dummy that reports tasks and owns the buffers. */
	ARRAY(struct opened_event) events;
	struct planned_event dummy;
	task_list threads;    /* of -p */
	struct cpu_list cpus; /* those that the events have been opened on */
	clockid_t clock;
	uint64_t lost_format; /* PERF_READ_FORMAT_LOST if the kernel has it */
	bool has_addresses;   /* every sample has an ip; without -g a tracepoint's says nothing */
	const struct opened_event *refused; /* the event that the kernel refused last ... */
	int refusal;			    /* ... and the errno that it gave */
};

int event_set_init(struct event_set *set, const struct recording *recording, struct error *err);
/*
 * The next three leave their events switched off. The kernel wakes the reader after each @watermark
 * bytes on a CPU. The mark cannot be changed, so a further call opens the dummy anew.
 */
int event_set_open_dummy(struct event_set *set, uint32_t watermark, struct error *err);
int event_set_open_planned(struct event_set *set, struct error *err);
/* Opens every event on a CPU that has come online. After a failure, drop the CPU. */
int event_set_add_cpu(struct event_set *set, int cpu, struct error *err);
/* Closes the counters that ended when @cpu went offline. */
void event_set_drop_cpu(struct event_set *set, int cpu);

/* Switches on the new counters, or switches off all. */
int opened_event_switch(const struct opened_event *event, bool on, struct error *err);
/* The same for the events whose samples carry running totals, or for the others. */
int event_set_switch(const struct event_set *set, bool with_totals, bool on, struct error *err);
/* Gives how many records the open counters of @cpu have lost. Before Linux 6.0 that is always 0. */
uint64_t event_set_lost(const struct event_set *set, int cpu);
void event_set_close(struct event_set *set);

static inline struct opened_event *event_set_dummy(const struct event_set *set)
{
	return &set->events.items[set->events.count - 1];
}
