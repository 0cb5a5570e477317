/* An SQL aggregate that finds the distributions of many keys in one pass, with no GROUP BY. */
#pragma once

#include "store/sql.h"

/*
 * distributions(key, ns, start_ns, cpu, percents) gives a JSON array with an object for each key:
 * key, count, total_ns, min_ns, max_ns, max_start_ns and max_cpu (of the earliest of the longest),
 * percentiles (by nearest rank, one for each of `percents`, which is text such as '50,99.9') and
 * buckets (at index 0 how many were 0 ns, and at N how many from 2^(N-1) to below 2^N).
 * Rows whose ns is NULL or negative do not count.
 */
int distributions_register(sqlite3 *db, struct error *err);
