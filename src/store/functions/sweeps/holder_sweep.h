/* Splits many legs among those who held the CPU, in one pass over the timeline. */
#pragma once

#include "base/containers/array.h"
#include "store/functions/table_function.h"

/* As a leg's CPU, this asks for the stretches of the leg's own task, wherever those are. */
#define ANY_CPU (-1)
/* While more legs than this overlap on one CPU, none of them is told who held it. */
#define MOST_OVERLAPPING_LEGS 64

/* A leg is some time on one CPU, which may be NO_VALUE. */
struct sweep_leg {
	int64_t cpu, start, end;
	int64_t task;  /* if it is not NO_VALUE, this task's throttled times are told as such */
	int64_t owner; /* for the caller's use */
};

typedef ARRAY(struct sweep_leg) leg_list;

enum holding_kind {
	HELD_BY_TASK,
	HELD_BY_SOURCE, /* kernel work, or the idle task */
	HELD_BY_UNKNOWN,
	HELD_BY_THROTTLE, /* `source` is that of the row in _throttles */
	HELD_BY_CROWD,
};

/* A part of a leg. Of the members after `kind`, those that do not apply are NO_VALUE. */
struct holding {
	int64_t start, end, kind;
	int64_t source, task, cpu, level, prio;
};

typedef void holding_taker(void *context, const struct sweep_leg *leg, const struct holding *part);

/* This gives the `source` of the parts in which the CPU was idle. */
#define IDLE_SOURCE_SQL "SELECT id FROM sources WHERE class = 'idle'"

/* A table function that sweeps must name these among what it reads. */
#define SWEEP_READS SCAN_READS ", timeline_facts, sources, _throttles"
/* It must also leave this key of its memo to the sweep. */
#define SWEEP_MEMO_KEY (UINT64_C(1) << 63)

/* Gives @take every moment of every leg exactly once. The parts come in no particular order. */
void holder_sweep(struct table_call *call, const leg_list *legs, holding_taker *take,
		  void *context);
