/*
 * The survey is a second thread's share of the first pass. It notes the bursts of samples in the
 * later half of a large file, so that the walk can step over them. It must guess where a record
 * starts, but a burst counts only if the walk arrives exactly at its offset, so a wrong guess costs
 * time and no more.
 *
 * The thread only reads the attributes, and writes only its own list. The walk joins it before the
 * first look at that list, and stops it before any record that could change an attribute.
 */
#pragma once

#include "formats/perf/read_sequences.h"

struct perf_survey;

/* Gives NULL if it would not pay. The attributes must not change until perf_survey_free(). */
struct perf_survey *perf_survey_start(const struct perf_file *perf, uint64_t offset, uint64_t end);
/* Gives the burst that starts at @offset, or NULL. Offsets must not fall. @survey may be NULL. */
const struct sample_burst *perf_survey_burst_at(struct perf_survey *survey, uint64_t offset);
/* Accepts NULL. */
void perf_survey_free(struct perf_survey *survey);
