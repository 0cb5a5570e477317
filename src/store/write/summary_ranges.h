/*
 * A summary has no single values, but it tells how many lay in each of some ranges. These fill the
 * table _summary_ranges. A range is a bucket of a row, narrowed by the row's least and greatest:
 *
 *   the row      6 runs from 150 to 700 ns; 2 in bucket 8, 3 in bucket 9, 1 in bucket 10
 *   its ranges   2 from 150 to 255, 3 from 256 to 511, 1 from 700 to 700
 *
 * A row with no histogram is one range, from its least to its greatest.
 */
#pragma once

#include "formats/summary/summary.h"
#include "store/write/loader.h"

/* @total has the sums of a row of @table, whose interval ends at @end. @buckets may be NULL. */
int summary_ranges_add(struct totals *ranges, enum summary_table table, const struct total *total,
		       const struct summary_buckets *buckets, int64_t end, struct error *err);
/* Appends @ranges to the table, as those of the time from @start to @end, and empties them. */
void summary_ranges_store(struct loader *loader, struct totals *ranges, int64_t start, int64_t end);
