/*
 * _interrupt_bursts(percent, least_ns) finds the times in which interrupts and softirqs held at
 * least that share of a CPU, and `least_ns` in all. It clips to the window.
 *
 * Each CPU has a credit. An interrupt adds its length divided by the share, all time takes its own
 * length off, and the burst ends when the credit is used up. The credit has a cap, so that a long
 * storm does not take in the calm after it.
 *
 *   at 50%, in ms   irq 0-4, irq 6-10, irq 40-44
 *   credit          4 at 4, 2 at 6, 6 at 10, and none from 16 on
 *   bursts          0-10 with 8; 40-44 with 4
 */
#include <stdlib.h>

#include "store/functions/definitions.h"
#include "store/functions/sweeps/choice.h"

#define MOST_CREDIT_NS 10e6
/* Entering and leaving an interrupt lies outside its events, and is most of what a storm costs. */
#define UNTRACED_NS 2000

/* A row of the result. `source` held most of it, and `longest` is its longest unbroken hold. */
struct burst {
	int64_t cpu, start, end, ns, source, source_ns, longest;
};

struct burst_share {
	int64_t start, ns, longest; /* They are void unless `start` is that of the open burst. */
};

struct burst_lane {
	struct burst open;
	double credit;
	struct map shares; /* by source */
};

struct interrupt_stretch {
	int64_t cpu, start, end, source;
};

static void *find_or_make(struct table_call *call, struct map *map, int64_t key, size_t size)
{
	void *value = map_get(map, (uint64_t)key);

	if (!value)
		map_put(map, (uint64_t)key, value = arena_alloc(&call->arena, size));
	return value;
}

static void close_burst(struct table_call *call, const struct burst *burst, int64_t least)
{
	if (burst->ns >= least)
		buffer_put(&call->rows, burst, sizeof(*burst));
}

static void add_to_burst(struct table_call *call, struct burst_lane *lane,
			 const struct interrupt_stretch *stretch)
{
	struct burst_share *share =
		find_or_make(call, &lane->shares, stretch->source, sizeof(*share));
	struct burst *burst = &lane->open;
	int64_t ns = stretch->end - stretch->start;

	if (share->start != burst->start)
		*share = (struct burst_share){ .start = burst->start };
	share->ns += ns;
	share->longest = MAX(share->longest, ns);
	burst->ns += ns;
	burst->end = stretch->end;
	if (share->ns > burst->source_ns) {
		burst->source = stretch->source;
		burst->source_ns = share->ns;
		burst->longest = share->longest;
	}
}

static void find_bursts(struct table_call *call, sqlite3_value **arguments)
{
	SCOPED(choice_free) struct fact_choice choice = choice_read(call, NULL);
	double gain = 100 / MAX(sqlite3_value_double(arguments[0]), 1) - 1;
	int64_t least = MAX(sql_value_integer(arguments[1]), 1);
	struct fact_scan *scan = table_scan(call, "timeline_facts", choice.from, choice.to);
	struct timeline_fact fact;
	struct map lanes = { 0 };

	while (table_next_fact(call, scan, &fact)) {
		if (fact.level <= LEVEL_TASK || !choice_has_cpu(&choice, fact.cpu))
			continue;

		const struct interrupt_stretch stretch = {
			fact.cpu, MAX(fact.time, choice.from),
			MIN(fact.time + fact.duration, choice.to), fact.source
		};
		struct burst_lane *lane = find_or_make(call, &lanes, stretch.cpu, sizeof(*lane));

		if (stretch.start < lane->open.end || stretch.end <= stretch.start)
			continue;
		lane->credit -= (double)(stretch.start - lane->open.end);
		if (lane->credit < 0 || !lane->open.ns) {
			close_burst(call, &lane->open, least);
			lane->open = (struct burst){ .cpu = stretch.cpu, .start = stretch.start };
			lane->credit = 0;
		}

		double ns = (double)(stretch.end - stretch.start);

		lane->credit =
			MIN(lane->credit + gain * ns + UNTRACED_NS * (gain + 1), MOST_CREDIT_NS);
		add_to_burst(call, lane, &stretch);
	}
	FOR_EACH_ENTRY(entry, &lanes) {
		struct burst_lane *lane = entry->value;

		close_burst(call, &lane->open, least);
		map_free(&lane->shares);
	}
	map_free(&lanes);
}

const struct table_function interrupt_bursts = {
	.name = "_interrupt_bursts",
	.columns = "(cpu, start_ns, end_ns, ns, source, source_ns, longest_ns, "
		   "percent HIDDEN, least_ns HIDDEN)",
	.row_size = sizeof(struct burst),
	.argument_count = 2,
	.reads = "SELECT 1 FROM timeline_facts, " SCAN_READS,
	.call = find_bursts,
};
