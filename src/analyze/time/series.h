/*
 * A series is one report, interval after interval. Text is a table for each, under its caller's
 * heading. CSV and JSON are one table for all, whose rows also have start_ns and end_ns.
 */
#pragma once

#include "report/runner.h"

/* Set `sink`, and leave the rest zero. */
struct series {
	struct sink *sink;
	struct row_style style;
	struct row_writer writer; /* zeroed until the first result */
	struct cell *row;
	int *shown; /* the places of the statement's columns that are written */
	size_t own_columns, shown_count, start_column, end_column;
	int64_t start_ns, end_ns;
	struct arena arena;
};

/* Adds the result of @query for one interval. */
int series_add(struct series *series, struct runner runner, const struct query *query,
	       int64_t start_ns, int64_t end_ns, struct error *err);
/* Ends the output, and frees the series. */
void series_finish(struct series *series);
