/* Merges the rows of ev_ tables into the order of the trace. */
#pragma once

#include "base/containers/heap.h"
#include "store/read/row_scan.h"

/* It gives rows like those of an ev_ table, in the order of their common_seq. */
struct event_stream {
	struct row_scan scan;
	void *context; /* the caller's */
	/* This is as is_worth_parking() describes. Its query takes the first common_seq as ?1. */
	bool parks;
	/* After event_merge_shelve(), the scan has a statement only during its turn. */
	char *shelved_sql;
	sqlite3 *db;
};

/* Zeroed, it has no streams. */
struct event_merge {
	ARRAY(struct event_stream *) streams;
	merge_heap waiting; /* those that have a row left; if they are few, simply in their order */
	struct event_stream *current; /* It stands on the latest row. NULL at either end. */
	size_t place;		      /* its item in `waiting` */
	int64_t seq;		      /* the common_seq of that row */
};

/*
 * The caller starts the scan that this gives. Among equal rows, that of the earlier stream goes
 * first.
 */
struct row_scan *event_merge_add(struct event_merge *merge, void *context, bool parks);
/* Call it once the latest stream's scan is started. It bounds the memory of parked statements. */
void event_merge_shelve(struct event_merge *merge);
/* Reads each stream's first row. */
int event_merge_start(struct event_merge *merge, struct error *err);
/* Gives 1 with the next row in merge->current, 0 at the end, or -1. */
int event_merge_next(struct event_merge *merge, struct error *err);
void event_merge_free(struct event_merge *merge);
