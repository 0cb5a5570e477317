/* Events that cannot be sampled. Each reading becomes a sample that carries the running total. */
#pragma once

#include "record/perf/counters.h"

/* Appends a sample for each counter of each counted event, and gives their number; or -1. */
int64_t readings_put(struct buffer *out, const struct event_set *set, struct error *err);
/* Drops the oldest samples until at most @keep bytes are left, and gives their number. */
uint64_t readings_trim(struct buffer *samples, size_t keep);
void readings_print_totals(const struct event_set *set);
