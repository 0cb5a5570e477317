/* Journals what a perf.data needs besides its records. */
#pragma once

#include "record/perf/counters.h"

/* No compressed record unpacks to more than this. */
#define LARGEST_PERF_CHUNK (1U << 20)

/* Begins the journal. */
int perf_journal_begin(struct recording *recording, const struct event_set *set, struct error *err);
/* Journals the ids of the new counters, and the number of CPUs, after one has come online. */
int perf_journal_new_counters(struct recording *recording, const struct event_set *set,
			      struct error *err);
int perf_journal_symbols(struct recording *recording, const struct buffer *kallsyms,
			 struct error *err);
