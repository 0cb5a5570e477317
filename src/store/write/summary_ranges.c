#include "store/write/summary_ranges.h"

/* The tag of a range's key is its measure times SLOTS, plus its bucket or one of these. */
enum {
	SLOT_NO_BUCKET = SUMMARY_BUCKETS,
	SLOT_UNFINISHED,
	SLOTS,
};

/* A tag of NO_VALUE stands for any. */
static const struct {
	enum summary_table table;
	int64_t tag;
	const char *name;
} measures[] = {
	{ SUMMARY_RUNS, NO_VALUE, "run" },
	{ SUMMARY_HCALLS, NO_VALUE, "hcall" },
	{ SUMMARY_DELAYS, 0, "first raise" },
	{ SUMMARY_DELAYS, 1, "last raise" },
	{ SUMMARY_SLICES, NO_VALUE, "slice" },
	{ SUMMARY_WAITS, SUMMARY_WOKEN, "woken" },
	{ SUMMARY_WAITS, SUMMARY_PREEMPTED, "preempted" },
	{ SUMMARY_WAITS, SUMMARY_SINCE_EXPIRY, "since expiry" },
};

/* Gives the place in `measures`, or -1. */
static int64_t find_measure(enum summary_table table, int64_t tag)
{
	for (size_t i = 0; i < ARRAY_SIZE(measures); i++)
		if (measures[i].table == table &&
		    (measures[i].tag == NO_VALUE || measures[i].tag == tag))
			return (int64_t)i;
	return -1;
}

/* The counts are off if one has wrapped, or if the kernel added to the row as it was read. */
static bool buckets_fit(const struct summary_buckets *buckets, const struct total *total)
{
	size_t lowest = log2_bucket(total->min), highest = log2_bucket(total->max);
	int64_t left = total->count;

	for (size_t i = lowest; i <= highest && left >= 0; i++)
		left -= buckets->counts[i];
	return !left && buckets->counts[lowest] && buckets->counts[highest];
}

static void add_buckets(struct totals *ranges, const struct total *total,
			const struct summary_buckets *buckets)
{
	size_t lowest = log2_bucket(total->min), highest = log2_bucket(total->max);

	for (size_t i = lowest; i <= highest; i++) {
		struct total range = *total;

		range.key.tag += (int64_t)i;
		range.count = buckets->counts[i];
		if (i > lowest)
			range.min = i == highest && range.count == 1 ? total->max
								     : INT64_C(1) << (i - 1);
		if (i < highest) {
			range.max = i == lowest && range.count == 1 ? total->min
								    : (INT64_C(1) << i) - 1;
			range.max_start = NO_VALUE;
			range.total = 0;
		}
		if (range.count)
			totals_merge(ranges, &range);
	}
}

int summary_ranges_add(struct totals *ranges, enum summary_table table, const struct total *total,
		       const struct summary_buckets *buckets, int64_t end, struct error *err)
{
	int64_t measure = find_measure(table, total->key.tag);
	struct total range = *total;

	if (measure < 0)
		return 0;
	range.key.tag = measure * SLOTS;
	if (table == SUMMARY_WAITS && total->incomplete && total->first != NO_VALUE) {
		range.key.tag += SLOT_UNFINISHED;
		range.count = total->incomplete;
		range.min = range.max = MAX(end - total->first, 0);
		range.max_start = total->first;
	} else if (!total->count) {
		return 0;
	} else if (total->min == NO_VALUE || total->min > total->max) {
		return error_set(err, "a row of sums lacks its shortest or its longest");
	} else if (buckets && buckets_fit(buckets, total)) {
		add_buckets(ranges, &range, buckets);
		return 0;
	} else {
		range.key.tag += SLOT_NO_BUCKET;
	}
	totals_merge(ranges, &range);
	return 0;
}

void summary_ranges_store(struct loader *loader, struct totals *ranges, int64_t start, int64_t end)
{
	for (struct total range; loader_next_total(loader, ranges, &range);) {
		int64_t slot = range.key.tag % SLOTS;
		const int64_t columns[] = { start,
					    end,
					    range.key.source,
					    range.key.task,
					    range.key.cpu,
					    slot < SUMMARY_BUCKETS ? slot : NO_VALUE,
					    slot == SLOT_UNFINISHED,
					    range.count,
					    range.min,
					    range.max,
					    range.max_start,
					    range.total };

		row_put_text(row_start(&loader->row), measures[range.key.tag / SLOTS].name);
		row_put_integers(&loader->row, columns, ARRAY_SIZE(columns));
		loader_append(loader, RANGES_TABLE);
	}
	totals_clear(ranges);
}
