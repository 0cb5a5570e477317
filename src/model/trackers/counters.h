/* Samples of counters, and what each adds to the counts: running totals become deltas. */
#pragma once

#include "base/array.h"
#include "base/intern.h"
#include "event/event_type.h"

struct model;

/* A count this large is damage: a 5 GHz counter needs five months to reach it. */
#define LIMIT_COUNT (UINT64_C(1) << 56)

struct counted_type {
	const struct event_type *type;	 /* NULL if it has no counts */
	const struct event_type *leader; /* whose samples read it; NULL if it is only sampled */
};

/* Zeroed, it is ready. */
struct counter_set {
	ARRAY(struct counted_type) types; /* by type index */
	struct intern_set readings;	  /* (id, tid) to that counter's latest */
	struct map latest_of_thread;	  /* type index and tid to the reading last taken there */
	int64_t event_count, fact_count;
	int64_t impossible; /* counts left out for reaching LIMIT_COUNT */
};

/* Takes every EVENT_SAMPLE or none, so that it can number them. */
void counters_take(struct model *model, const struct event *event);
void counters_free(struct counter_set *set);
