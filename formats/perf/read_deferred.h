/*
 * Newer kernels can put off the user part of a call chain until the task returns to user space. The
 * sample then ends in a cookie, and a later record with that cookie has the frames. A sleeping task
 * may not return for minutes, so samples cannot wait in memory for their records. Instead the first
 * pass lists where each record lies, in a hash table in a temporary file, and the second looks
 * there.
 */
#pragma once

#include "formats/perf/read.h"

/* Notes a record of deferred frames, which lies at @offset in the file with the number @file. */
int deferred_chains_add(struct perf_file *perf, const struct perf_record *record, uint32_t file,
			uint64_t offset, struct error *err);
/* Builds the table, once all records have been noted. */
int deferred_chains_finish(struct perf_file *perf, struct error *err);
/* Points @frames at the 64-bit addresses for a sample; it is empty if their record was lost. */
int deferred_chains_find(struct perf_file *perf, uint32_t tid, uint64_t cookie,
			 struct cursor *frames, struct error *err);
/* Accepts NULL. */
void deferred_chains_free(struct deferred_chains *chains);
