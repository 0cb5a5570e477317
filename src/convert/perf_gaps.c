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
	array_extend_to(&gaps->by_cpu, (size_t)event->cpu + 2);

	struct pending_gap *gap = array_push(&gaps->by_cpu.items[event->cpu + 1]);

	*gap = (struct pending_gap){ .cpu = event->cpu,
				     .start = event->time,
				     .extent = event->gap };
	if (event->gap.cause == GAP_THROTTLED) {
		gap->is_counted = true;
		start_throttle(gaps, gap, event->time, out);
	}
}

/* Puts the records of @gap that are due at @time. */
static void advance(const struct perf_gaps *gaps, struct pending_gap *gap, int64_t time,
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
}

static void advance_due(const struct perf_gaps *gaps, pending_gaps *pending, int64_t time,
			struct buffer *out)
{
	size_t left = 0;

	for (size_t i = 0; i < pending->count; i++) {
		struct pending_gap *gap = &pending->items[i];
		bool has_ended = time >= gap->extent.end;

		/* A sample at the gap's very start was taken before it. */
		if (has_ended || time > gap->start)
			advance(gaps, gap, time, has_ended, out);
		if (!has_ended)
			pending->items[left++] = *gap;
	}
	pending->count = left;
}

void perf_gaps_reach(struct perf_gaps *gaps, int32_t cpu, int64_t time, struct buffer *out)
{
	if (gaps->by_cpu.count)
		advance_due(gaps, &gaps->by_cpu.items[0], time, out);
	if (cpu >= 0 && (size_t)cpu + 1 < gaps->by_cpu.count)
		advance_due(gaps, &gaps->by_cpu.items[cpu + 1], time, out);
}

void perf_gaps_finish(struct perf_gaps *gaps, int64_t time, struct buffer *out)
{
	for (size_t slot = 0; slot < gaps->by_cpu.count; slot++)
		for (size_t i = 0; i < gaps->by_cpu.items[slot].count; i++)
			advance(gaps, &gaps->by_cpu.items[slot].items[i], time, true, out);
}

void perf_gaps_free(struct perf_gaps *gaps)
{
	for (size_t slot = 0; slot < gaps->by_cpu.count; slot++)
		free(gaps->by_cpu.items[slot].items);
	free(gaps->by_cpu.items);
}
