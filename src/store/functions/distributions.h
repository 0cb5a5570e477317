/* The project's log2 histogram and its nearest rank are both here. */
#pragma once

#include "store/sql.h"

/*
 * The aggregate distributions(key, ns, start_ns, cpu, percents) sums up many keys in one pass, with
 * no GROUP BY. It skips rows whose ns is NULL or negative, and gives a JSON object for each key:
 *
 *   key, count, total_ns, min_ns, max_ns
 *   max_start_ns, max_cpu   These are of the earliest of the longest.
 *   cpus                    This has the cpu, count and total_ns of each CPU, in no order.
 *   percentiles             There is one for each of `percents`, which is text such as '50,99.9'.
 *   buckets                 Index 0 counts 0 ns, and index N counts from 2^(N-1) to below 2^N.
 *
 * If `percents` is empty, no single value is kept in memory.
 */
int distributions_register(sqlite3 *db, struct error *err);

/* Of @count > 0 sorted values, this gives the index of the least that @percent are at or below. */
size_t nearest_rank(double percent, size_t count);
