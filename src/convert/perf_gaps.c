#include "convert/perf_gaps.h"

#include <stdlib.h>

#include "base/limits.h"

static struct perf_origin origin_of(const struct perf_gaps *gaps, const struct pending_gap *gap,
				    int64_t time)
{
	bool of_counter = gap->extent.cause == GAP_THROTTLED;

	return (struct perf_origin){ of_counter ? gaps->counter_id : gaps->tracepoint_id,
				     (uint64_t)MAX(time, 1), -1, -1, (uint32_t)gap->cpu };
}

/* Readers match the two ends of a throttle by this, and several may be open. */
static uint64_t stream_of(const struct pending_gap *gap)
{
	return (uint64_t)gap->start * (LIMIT_CPUS + 1) + (uint32_t)(gap->cpu + 1);
}

static void start_throttle(const struct perf_gaps *gaps, struct pending_gap *gap, int64_t time,
			   struct buffer *out)
{
	struct perf_origin origin = origin_of(gaps, gap, time);

	perf_put_throttle(out, &origin, stream_of(gap), true);
	gap->is_throttling = true;
}

void perf_gaps_add(struct perf_gaps *gaps, const struct event *event, struct buffer *out)
{
	struct pending_gap *gap = array_push(&gaps->pending);

	*gap = (struct pending_gap){ .cpu = event->cpu,
				     .start = event->time,
				     .extent = event->gap };
	if (event->gap.cause == GAP_THROTTLED) {
		gap->is_counted = true;
		start_throttle(gaps, gap, event->time, out);
	}
}

/* Puts what is due at @time, and tells whether nothing of the gap is left to put. */
static bool advance(const struct perf_gaps *gaps, struct pending_gap *gap, int64_t time,
		    bool has_ended, struct buffer *out)
{
	struct perf_origin origin = origin_of(gaps, gap, time);

	/* The kernel never reports a loss of 0, so that stands for an unknown number. */
	if (!gap->is_counted)
		perf_put_lost(out, &origin, (uint64_t)MAX(gap->extent.count, 0));
	gap->is_counted = true;
	if (!has_ended && !gap->is_throttling)
		start_throttle(gaps, gap, time, out);
	else if (has_ended && gap->is_throttling)
		perf_put_throttle(out, &origin, stream_of(gap), false);
	return has_ended;
}

void perf_gaps_reach(struct perf_gaps *gaps, int32_t cpu, int64_t time, struct buffer *out)
{
	size_t left = 0;

	for (size_t i = 0; i < gaps->pending.count; i++) {
		struct pending_gap *gap = &gaps->pending.items[i];
		bool has_ended = time >= gap->extent.end;
		/* A sample at the gap's very start was taken before it. */
		bool is_due = (gap->cpu < 0 || gap->cpu == cpu) && (has_ended || time > gap->start);

		if (!is_due || !advance(gaps, gap, time, has_ended, out))
			gaps->pending.items[left++] = *gap;
	}
	gaps->pending.count = left;
}

void perf_gaps_finish(struct perf_gaps *gaps, int64_t time, struct buffer *out)
{
	for (size_t i = 0; i < gaps->pending.count; i++)
		advance(gaps, &gaps->pending.items[i], time, true, out);
}

void perf_gaps_free(struct perf_gaps *gaps)
{
	free(gaps->pending.items);
}
