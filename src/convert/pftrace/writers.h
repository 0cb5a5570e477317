/* The writers of each kind of row of queries/pftrace.sql, whose first column names the kind. */
#pragma once

#include "convert/pftrace/pftrace.h"

/* Writes the row on which the statement stands. */
typedef void pftrace_row_writer(struct pftrace *trace, sqlite3_stmt *row);
/* For rows that depend on earlier ones: steps from the first to the end, and gives 0 or -1. */
typedef int pftrace_writer(struct pftrace *trace, sqlite3_stmt *rows, struct error *err);

/* These are in scheduling.c. */
pftrace_row_writer pftrace_put_task, pftrace_put_wakeup, pftrace_put_wait_site;
pftrace_writer pftrace_write_holders;
/* These are in tracks.c. */
pftrace_writer pftrace_write_slices, pftrace_write_irqs, pftrace_write_softirqs, pftrace_write_work,
	pftrace_write_counters;

/* Steps to the next row, and gives 0 early if the output has failed. */
static inline int pftrace_step(const struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	return trace->packets.sink->failed ? 0 : sql_step(rows, err);
}
