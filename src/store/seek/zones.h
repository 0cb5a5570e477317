/*
 * Finds the rowids at which the rows of a time are stored, and reads next to nothing to do so.
 *
 * A table that is in time order is searched by halving. One in the order of its rows' ends has
 * `blocks`. A long row stretches only its own block, so the answer is a list of ranges:
 *
 *   rowids   1-4096     4097-8192   8193-12288   12289-13000
 *   times    0 to 1 s   1 to 2 s    2 to 3 s     0 to 4 s      0.5 s is in 1-4096 and 12289-13000
 *
 * If a table has neither, any row may be of any time.
 */
#pragma once

#include "store/seek/bounds.h"
#include "store/seek/relation.h"

struct zone {
	struct bounds rowids, times;
};

struct zones {
	ARRAY(struct zone) list;
	const struct relation *in_order; /* the relation, if its table is in time order */
	sqlite3_stmt *time_from;	 /* It reads that table's first time from a rowid on. */
	struct bounds window;		 /* what --time selects */
	double rows_per_rowid;

	/* These are the results of zones_find(). */
	ARRAY(struct bounds) ranges; /* rowids, in rising order */
	struct bounds times;	     /* All the times of the rows that were sought are in here. */
	double rough_count;	     /* of the rows in the ranges */
};

/* @zones must be zeroed. Call zones_free() even after a failure. */
int zones_open(struct zones *zones, const struct relation *relation, struct error *err);
/* Finds ranges that hold every selected row among @rowids which reaches @times. */
int zones_find(struct zones *zones, struct bounds times, struct bounds rowids, struct error *err);
double zones_rough_count(const struct zones *zones, struct bounds rowids);
/* Frees the statement, which is prepared again when it is needed. */
void zones_shelve(struct zones *zones);
void zones_free(struct zones *zones);
