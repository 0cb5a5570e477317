/*
 * Works out what each sample adds to each counter. A plain sample adds its period. A sample that
 * reads counters has their running totals, so it adds the change since the last reading:
 *
 *   reading   value   enabled   running     adds   estimate
 *   first     1000    10 ms     10 ms       1000   1000
 *   second    1600    20 ms     15 ms       600    1200, since it ran for half of those 10 ms
 *
 * The first reading after a gap includes the lost samples, so its count belongs to no place.
 */
#pragma once

#include "base/containers/array.h"
#include "base/containers/intern.h"
#include "event/event_type.h"

struct model;

/* A count this large is damage: a 5 GHz counter needs five months to reach it. */
#define LIMIT_COUNT (UINT64_C(1) << 56)

struct counted_type {
	const struct event_type *type;	 /* NULL if it has no counts */
	const struct event_type *leader; /* whose samples read it; NULL if it is only sampled */
};

/* A zeroed set is ready for use. */
struct counter_set {
	ARRAY(struct counted_type) types; /* by type index */
	struct intern_set readings;	  /* (id, tid) to that counter's latest */
	struct map latest_of_thread;	  /* type index and tid to the reading last taken there */
	int64_t fact_count;
	int64_t impossible; /* counts left out for reaching LIMIT_COUNT */
};

/* @seq is the number of @event among all samples, from 1. */
void counters_take(struct model *model, const struct event *event, int64_t seq);
void counters_free(struct counter_set *set);
