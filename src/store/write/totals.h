/* Sums of intervals by key: what summary reports read in place of single facts. */
#pragma once

#include "base/array.h"
#include "base/selection.h"

struct total_key {
	int64_t source, task, cpu, tag;
};

/* A row of block_totals in queries/schema/tables.sql. Nothing but int64_t. */
struct total {
	struct total_key key;
	int64_t count, total, self, min, max, max_start, first, last, incomplete, crossed;
};

#define TOTAL_COLUMNS (sizeof(struct total) / sizeof(int64_t))

/* Set `selection` and leave the rest zero. Running out of memory sets `failed`. */
struct totals {
	struct selection selection;
	ARRAY(struct total) rows;
	uint32_t *slots; /* a hash table of indexes into rows, plus one */
	size_t slot_count;
	int64_t first, last; /* the moments touched by all that was offered, selected or not */
	bool touched;
	bool failed;
	struct total spare;
};

/* Counts if it lies wholly inside the selection. @self may be NO_VALUE. */
void totals_add(struct totals *totals, const struct total_key *key, int64_t start, int64_t duration,
		int64_t self);
/* Counts the part of it that lies inside. */
void totals_add_clipped(struct totals *totals, const struct total_key *key, int64_t start,
			int64_t duration);
/* Counts @amount, which may be NO_VALUE, if @time lies inside. */
void totals_add_point(struct totals *totals, const struct total_key *key, int64_t time,
		      int64_t amount);
void totals_add_incomplete(struct totals *totals, const struct total_key *key, int64_t time);
/* Adds sums whose times are known to lie inside. */
void totals_merge(struct totals *totals, const struct total *sums);
/* Puts the rows in key order. Nothing more may be added until totals_clear(). */
void totals_sort(struct totals *totals);
void totals_clear(struct totals *totals);
void totals_free(struct totals *totals);
