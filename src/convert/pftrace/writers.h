/* The writers of each kind of row of queries/pftrace.sql, whose first column names the kind. */
#pragma once

#include "convert/pftrace/pftrace.h"

/* The statement stands on its first row. The writer steps it to its end, and gives 0 or -1. */
typedef int pftrace_writer(struct pftrace *trace, sqlite3_stmt *rows, struct error *err);

/* These are in scheduling.c. */
pftrace_writer pftrace_write_tasks, pftrace_write_holders, pftrace_write_wakeups,
	pftrace_write_wait_sites;
/* These are in tracks.c. */
pftrace_writer pftrace_write_slices, pftrace_write_irqs, pftrace_write_softirqs, pftrace_write_work,
	pftrace_write_counters;

/* Steps to the next row, and gives 0 early if the output has failed. */
static inline int pftrace_step(const struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	return trace->packets.sink->failed ? 0 : sql_step(rows, err);
}
