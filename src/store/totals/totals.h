/*
 * Summary reports read sums of intervals by key, in place of single facts. An interval counts only
 * if it lies wholly inside the selection. With a selection from 100 to 1000, for one key:
 *
 *   interval     effect
 *   100 to 150   count 1, total 50, max 50, max_start 100
 *   500 to 550   count 2, total 100. The maximum stays, since the earliest of equals is kept.
 *   90 to 170    crossed 1
 *   1001 to 1080 none
 *
 * A trace may have any number of tasks. Once the rows are of very many, they go to a temporary file
 * and the summing starts afresh. Rows of one key are joined when they are read.
 */
#pragma once

#include "base/containers/map.h"
#include "base/files/sorted_runs.h"
#include "base/selection.h"

struct total_key {
	int64_t source, task, cpu, tag;
};

/* A row of block_totals. It is also read as an array, so all members are int64_t. */
struct total {
	struct total_key key;
	int64_t count, total, self, min, max, max_start, first, last, incomplete, crossed;
};

#define TOTAL_COLUMNS (sizeof(struct total) / sizeof(int64_t))

/* An interval that is known to count. In a large table, it waits for the next ones. */
struct pending_interval {
	struct total_key key;
	size_t hash;
	int64_t start, duration, self;
};

#define MOST_PENDING_INTERVALS 32

/* Set `selection` and leave the rest zero. */
struct totals {
	struct selection selection;
	ARRAY(struct total) rows;
	uint32_t *slots; /* This hash table holds indexes into rows, plus one. */
	size_t slot_count;
	int64_t first, last; /* These bound all that was offered, whether selected or not. */
	bool touched;
	size_t pending_count; /* These are not yet in `rows`. */
	struct pending_interval pending[MOST_PENDING_INTERVALS];

	struct map late_tasks; /* a set, of those that got a row when there were many already */
	struct sorted_runs spilled;
	struct error *spill_error; /* NULL unless a spill has failed */
	bool is_read;
	const int64_t *ahead; /* the row that totals_next() will take first, or NULL */
};

/* Whether the rows are of so many tasks that they will be spilled before another is added. */
static inline bool totals_are_crowded(const struct totals *totals)
{
	return totals->late_tasks.count >= 8192;
}

/* intervals.h has totals_add() and totals_add_clipped(). */
/* Takes @amount off the total, if totals_add() has counted that interval. */
void totals_take_back(struct totals *totals, const struct total_key *key, int64_t start,
		      int64_t duration, int64_t amount);
/* Counts @amount, which may be NO_VALUE, if @time lies inside. */
void totals_add_point(struct totals *totals, const struct total_key *key, int64_t time,
		      int64_t amount);
/* Adds sums whose times are known to lie inside. */
void totals_merge(struct totals *totals, const struct total *sums);
/*
 * Gives 1 with the next row in key order, 0 at the end, or -1. Nothing more may be added until
 * totals_clear().
 */
int totals_next(struct totals *totals, struct total *row, struct error *err);
void totals_clear(struct totals *totals);
void totals_free(struct totals *totals);
