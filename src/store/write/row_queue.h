/*
 * Appends rows to the trees of one file. Once they prove many, a second thread may encode their
 * integers and fill the pages. It takes the rows in their order, so the file is the same either
 * way.
 */
#pragma once

#include "store/write/btree.h"

/* It must not move once started. */
struct row_queue {
	struct buffer *batch;  /* the one being filled; NULL unless the thread runs */
	uint64_t direct_count; /* of the rows that were appended with no thread */
	bool wants_thread;     /* The owner may set it before the first row. */
	struct relay relay;
	struct row *spare; /* It belongs to whichever thread appends. */
};

void row_queue_start(struct row_queue *queue);
/* Does as btree_append_at(). */
void row_queue_put(struct row_queue *queue, struct btree *tree, int64_t rowid,
		   const struct row *row);
/* Does as btree_append(). */
void row_queue_put_next(struct row_queue *queue, struct btree *tree, const struct row *row);
/* The row has @nulls NULLs, then @count integers, and NULLs for the table's other columns. */
void row_queue_put_integers(struct row_queue *queue, struct btree *tree, int64_t rowid,
			    size_t nulls, const int64_t *integers, size_t count);
/* Ends the thread once all rows are in their trees, which the caller may then use again. */
void row_queue_drain(struct row_queue *queue);
void row_queue_free(struct row_queue *queue);
