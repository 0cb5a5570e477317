#include "store/write/row_queue.h"

#include <stdlib.h>

/* Encoding this many rows takes longer than starting a thread. */
#define ROWS_ON_ONE_THREAD 16384
/* Cache lines are fetched this far ahead, and a batch with less room than this is full. */
#define LOOKAHEAD 1024

/* In a batch, this stands before a row's integers, or before its types and its body. */
struct queued_row {
	struct btree *tree;
	int64_t rowid;
	uint32_t size;	       /* of what follows */
	uint16_t types_size;   /* 0 for a row of integers */
	uint16_t columns : 15; /* For a row of integers, these are the NULLs before them. */
	bool is_next : 1;      /* Its rowid is the one after the table's last. */
};

void row_queue_start(struct row_queue *queue)
{
	*queue = (struct row_queue){ .spare = allocate(1, sizeof(*queue->spare)) };
	row_init(queue->spare);
}

static inline void append_integers(struct row *spare, struct btree *tree, int64_t rowid,
				   size_t nulls, const int64_t *integers, size_t count)
{
	if (likely(btree_try_integers(tree, rowid, nulls, integers, count)))
		return;
	row_start(spare);
	while (row_column_count(spare) < nulls)
		row_put_null(spare);
	row_put_integers(spare, integers, count);
	while (row_column_count(spare) < tree->column_count)
		row_put_null(spare);
	btree_append_at(tree, rowid, spare);
}

static void append_record(const struct queued_row *row, const uint8_t *types)
{
	const struct record record = { types, types + row->types_size, row->types_size,
				       row->size - row->types_size, row->columns };

	btree_append_record(row->tree, row->is_next ? row->tree->last_rowid + 1 : row->rowid,
			    &record);
}

/* Gives false if the file has failed. */
static bool append_batch(struct row *spare, const struct buffer *batch)
{
	const struct queued_row *row = NULL;

	for (const uint8_t *at = batch->data, *end = at + batch->size; at < end;
	     at += align_size(row->size)) {
		__builtin_prefetch((const void *)((uintptr_t)at + LOOKAHEAD));
		__builtin_prefetch((const void *)((uintptr_t)at + LOOKAHEAD + 64));
		row = (const void *)at;
		at += sizeof(*row);
		if (!row->types_size)
			append_integers(spare, row->tree, row->rowid, row->columns,
					(const void *)at, row->size / sizeof(int64_t));
		else
			append_record(row, at);
	}
	return !row || !row->tree->file->failed;
}

static void *consume(void *context)
{
	struct row_queue *queue = context;
	const struct buffer *batch;

	while ((batch = relay_take_full(&queue->relay)) && append_batch(queue->spare, batch))
		relay_return(&queue->relay);
	relay_close(&queue->relay);
	return NULL;
}

/* If the thread has given up, the file has failed, and later rows take the direct way. */
static void take_batch(struct row_queue *queue)
{
	queue->batch = relay_take_empty(&queue->relay);
	if (queue->batch)
		buffer_reserve(queue->batch, RELAY_BATCH_SIZE);
	else
		relay_finish(&queue->relay);
}

static void count_direct_row(struct row_queue *queue)
{
	if (++queue->direct_count == ROWS_ON_ONE_THREAD && queue->wants_thread &&
	    relay_start(&queue->relay, RELAY_MANY_BATCHES, consume, queue))
		take_batch(queue);
}

/* Adds @row to the batch, and gives the room for what follows it. */
static inline uint8_t *add_to_batch(struct buffer *batch, struct queued_row row)
{
	size_t size = sizeof(row) + align_size(row.size);

	if (unlikely(size > batch->capacity - batch->size))
		buffer_reserve(batch, size);

	struct queued_row *at = (void *)(batch->data + batch->size);

	relay_claim_line((void *)((uintptr_t)at + LOOKAHEAD));
	relay_claim_line((void *)((uintptr_t)at + LOOKAHEAD + 64));
	*at = row;
	batch->size += size;
	return (uint8_t *)(at + 1);
}

static inline void pass_if_full(struct row_queue *queue)
{
	if (likely(queue->batch->size < RELAY_BATCH_SIZE - LOOKAHEAD))
		return;
	relay_pass(&queue->relay);
	take_batch(queue);
}

static inline void put_record(struct row_queue *queue, struct queued_row head,
			      const struct row *row)
{
	if (!queue->batch) {
		btree_append_at(head.tree, head.is_next ? head.tree->last_rowid + 1 : head.rowid,
				row);
		count_direct_row(queue);
		return;
	}
	head.size = (uint32_t)(row->types_size + row->body.size);
	head.types_size = (uint16_t)row->types_size;
	head.columns = row_column_count(row);
	memcpy(mempcpy(add_to_batch(queue->batch, head), row->types, row->types_size),
	       row->body.data, row->body.size);
	pass_if_full(queue);
}

void row_queue_put(struct row_queue *queue, struct btree *tree, int64_t rowid,
		   const struct row *row)
{
	put_record(queue, (struct queued_row){ .tree = tree, .rowid = rowid }, row);
}

void row_queue_put_next(struct row_queue *queue, struct btree *tree, const struct row *row)
{
	put_record(queue, (struct queued_row){ .tree = tree, .is_next = true }, row);
}

void row_queue_put_integers(struct row_queue *queue, struct btree *tree, int64_t rowid,
			    size_t nulls, const int64_t *integers, size_t count)
{
	size_t size = count * sizeof(*integers);

	if (!queue->batch) {
		append_integers(queue->spare, tree, rowid, nulls, integers, count);
		count_direct_row(queue);
		return;
	}
	memcpy(add_to_batch(queue->batch,
			    (struct queued_row){ tree, rowid, (uint32_t)size, .columns = nulls }),
	       integers, size);
	pass_if_full(queue);
}

void row_queue_drain(struct row_queue *queue)
{
	if (queue->batch) {
		relay_pass(&queue->relay);
		relay_finish(&queue->relay);
	}
	queue->batch = NULL;
	queue->direct_count = ROWS_ON_ONE_THREAD;
}

void row_queue_free(struct row_queue *queue)
{
	row_queue_drain(queue);
	if (queue->spare)
		buffer_free(&queue->spare->body);
	free(queue->spare);
}
