/*
 * A second thread's share of the first pass. It notes the bursts of samples in the later half of a
 * large file, so that the walk can step over them. It must guess where a record starts, but a burst
 * counts only if the walk arrives exactly at its offset, so a wrong guess costs time and no more.
 */
#pragma once

#include "formats/perf/read_sequences.h"

struct perf_survey;

/* NULL if it would not pay. The attributes must not change until perf_survey_free(). */
struct perf_survey *perf_survey_start(const struct perf_file *perf, uint64_t offset, uint64_t end);
/* The burst that starts at @offset, or NULL. Offsets must rise from call to call. Accepts NULL. */
const struct sample_burst *perf_survey_burst_at(struct perf_survey *survey, uint64_t offset);
/* Accepts NULL. */
void perf_survey_free(struct perf_survey *survey);
