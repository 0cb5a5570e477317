/*
 * Writes gaps as perf records, for stock perf and for a copy that has lost its statement. A LOST
 * record stands before the first sample after a gap, and reaches back only to the CPU's sample
 * before. So a gap with samples inside it also becomes a throttle.
 */
#pragma once

#include "base/containers/array.h"
#include "formats/perf/write_record.h"

struct pending_gap {
	int32_t cpu;
	int64_t start;
	struct event_gap extent;
	bool is_counted, is_throttling; /* which of its records are out */
};

typedef ARRAY(struct pending_gap) pending_gaps;

/* Set the ids and leave the rest zero. */
struct perf_gaps {
	uint64_t tracepoint_id, counter_id; /* of an attribute of each kind */
	ARRAY(pending_gaps) by_cpu;	    /* the first is for gaps of no CPU in particular */
};

void perf_gaps_add(struct perf_gaps *gaps, const struct event *event, struct buffer *out);
/* Puts the records that are due before a sample at @time on @cpu. */
void perf_gaps_reach(struct perf_gaps *gaps, int32_t cpu, int64_t time, struct buffer *out);
/* Puts what is left, at the @time of the last record. */
void perf_gaps_finish(struct perf_gaps *gaps, int64_t time, struct buffer *out);
void perf_gaps_free(struct perf_gaps *gaps);
