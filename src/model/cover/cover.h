/*
 * The cover of a trace is the CPUs, tasks and time that it shows.
 *
 * The model first reads a trace as if it showed the whole machine, and meanwhile collects
 * the signs that it does not (evidence.c). Most traces give none, and that reading stands. For the
 * rest, cover_conclude() describes the cover, and a new model reads the trace again. That one
 * knows from the first event on what it cannot see.
 *
 *   recording                   first reading                  second reading
 *   of CPU 0 alone              A waits for 900 ms             A's wait has no known length
 *   of task A alone             A's neighbour B runs 500 ms    the holder is unknown after A leaves
 *   across a suspend            A runs for 60 s                those 60 s are a gap
 *   made inside a container     tids 7 and 4321 take turns     both are task 4321
 */
#pragma once

#include "base/containers/array.h"
#include "base/containers/map.h"
#include "base/parse.h"
#include "event/event.h"

struct cpu_state;
struct model;
struct task;

/* A task needs at least this long to leave the cover, run there and come back. */
#define SHORTEST_ABSENCE 100000

struct gap {
	int64_t start;
	int32_t cpu; /* -1 for all CPUs */
	struct event_gap extent;
	/* The CPU went offline, but came back before perf recorded it again, if that ever did. */
	bool hides_tasks;
};

/* Which events about waits a trace has. A trace.dat does not say so before they come. */
struct wait_events {
	bool wakeups, sched_waking, migrations;
};

/* A zeroed cover is that of the whole machine. */
struct cover {
	bool some_cpus;	      /* only the CPUs in `cpus` were recorded */
	bool some_tasks;      /* only the tasks in `recorded_tids` were */
	bool lacks_switches;  /* switches are missing so often that no slice may be extended */
	bool lacks_arrivals;  /* only the switches away from its tasks were recorded */
	bool foreign_records; /* perf's records and counters have the tids of a pid namespace */
	bool foreign_events;  /* so have the tracepoints, though not in their fields */
	bool spans_period;    /* with no switch, the events say too little of how long it ran */
	int64_t first_time;   /* then the earlier of the stated start and the first event */
	struct wait_events has;
	struct cpu_list cpus;
	struct map recorded_tids;  /* the tasks whose every switch-out is there */
	struct map roaming_tids;   /* the tasks that also run on unrecorded CPUs */
	struct map returning_tids; /* those of them that come back with no wakeup to show it */
	struct map host_tids;	   /* from a tid in the namespace to the kernel's own */
	ARRAY(struct gap) outages; /* time suspended or offline, in the order of the starts */
};

/*
 * Call this when a first reading has finished. It gives NULL if the reading stands. Otherwise it
 * gives the cover with which to read the trace again, which the caller must free.
 */
struct cover *cover_conclude(struct model *model);
/* Accepts NULL. */
void cover_free(struct cover *cover);

/* In a second reading, this sees each event before the trackers do, and may change its tids. */
void cover_prepare(struct model *model, struct event *event);
/* Marks a new task as unrecorded or roaming, if it is. */
void cover_place_task(const struct cover *cover, struct task *task);
/*
 * Gives the time since which @task, which is running, has surely been inside the cover. With
 * @task NULL, it is the same for something that any task on any CPU can act on.
 */
int64_t cover_seen_since(const struct model *model, const struct task *task);
/* Whether all that happened on CPU @number since @time was recorded, lost events aside. */
bool cover_has_cpu(const struct model *model, int64_t number, int64_t time);
