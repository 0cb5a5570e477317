/*
 * A series is one report, interval after interval. Text is a table for each, under the time of day.
 * CSV and JSON are one table for all, whose rows also have start_ns and end_ns.
 */
#pragma once

#include "analyze/io/session.h"

/* Set `sink`, and leave the rest zero. */
struct series {
	struct sink *sink;
	struct row_style style;
	struct row_writer writer; /* zeroed until the first result */
	struct cell *row;
	size_t own_columns, start_column, end_column;
	int64_t start_ns, end_ns;
	struct arena arena;
};

/* Adds the result of the session's query. Times are on this machine's monotonic clock. */
int series_add(struct series *series, struct session *session, int64_t start_ns, int64_t end_ns,
	       struct error *err);
/* Ends the output, and frees the series. */
void series_finish(struct series *series);
