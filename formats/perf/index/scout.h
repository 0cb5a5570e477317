/*
 * The scout is a second thread that takes a share of the first pass. It notes the bursts of samples
 * in the later half of a large file, so that the walk can step over them. It must guess where a
 * record starts, but a burst counts only if the walk arrives exactly at its offset, so a wrong
 * guess costs time and no more.
 *
 * The thread only reads the attributes, and writes only its own list. The walk joins it before the
 * first look at that list, and stops it before any record that could change an attribute.
 */
#pragma once

#include "formats/perf/index/sequences.h"

struct perf_scout;

/* Gives NULL if it would not pay. The attributes must not change until perf_scout_free(). */
struct perf_scout *perf_scout_start(const struct perf_file *perf, uint64_t offset, uint64_t end);
/* Gives the burst that starts at @offset, or NULL. Offsets must not fall. @scout may be NULL. */
const struct sample_burst *perf_scout_burst_at(struct perf_scout *scout, uint64_t offset);
/* Accepts NULL. */
void perf_scout_free(struct perf_scout *scout);
