/*
 * An index in memory, which answers many probes for the price of reading the rows once.
 *
 * The rows are listed key by key, and within a key in the order that was asked for. Above the list
 * stands a tree, in which each node has the least and the greatest value of each ranged column
 * below it. A probe walks its key's part of the list, and steps over the nodes that cannot match.
 * With two rows to a node, `cpu = 1 AND start_ns < 45 AND end_ns > 42` looks at two of these rows:
 *
 *   key        cpu 0               | cpu 1
 *   row        0-20  20-70  70-80  | 0-10    10-30  30-40    40-60  60-90
 *   start_ns   0 to 20      0 to 70          10 to 30        40 to 60
 *   end_ns     20 to 70     10 to 80         30 to 40        60 to 90
 *
 * Stored rows are nearly in time order, so the nodes are narrow, and a long row widens only those
 * above it. Neither overlap among the rows nor their order can make an answer wrong.
 */
#pragma once

#include "store/seek/request.h"
#include "store/seek/row_store.h"

#define MOST_INDEXED_ROWS INT32_MAX
#define MOST_INDEX_LEVELS 12

/* These are columns of the statement whose rows are added. */
struct index_shape {
	int keys[MOST_TERMS], ranged[MOST_TERMS];
	int key_count, ranged_count;
	int order; /* With NO_ORDER, the rows keep the order in which they were added. */
	bool is_falling, ties_fall;
};

/* Zero it and set its shape. Then add the rows, finish it, and probe it as often as needed. */
struct row_index {
	struct index_shape shape;
	struct row_store store;
	struct intern_set hashes;    /* It numbers the distinct keys. */
	struct packed key_of_row;    /* until it is finished */
	uint32_t *list, *key_starts; /* Key N has the rows from key_starts[N - 1] on. */
	struct bounds *levels[MOST_INDEX_LEVELS]; /* Level 0 is the rows themselves, and is NULL. */
	int top_level;

	struct bounds wanted[MOST_TERMS];
	size_t place, end; /* in `list` */
	int level;
	size_t row; /* the latest match, in `store` */
};

void row_index_add(struct row_index *index, sqlite3_stmt *rows);
void row_index_finish(struct row_index *index);
/* Starts a probe, with a value for each key and bounds for each ranged column. */
void row_index_probe(struct row_index *index, sqlite3_value *const *keys,
		     const struct bounds *wanted);
/* Moves to the next row that may match, or gives false. */
bool row_index_next(struct row_index *index);
/* Leaves it zeroed. */
void row_index_free(struct row_index *index);
