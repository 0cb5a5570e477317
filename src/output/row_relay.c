#include "output/row_relay.h"

/* A batch holds, for each row, its cells and then the bytes that they point to. */
static void write_batch(struct row_writer *writer, struct buffer *batch)
{
	for (size_t at = 0; at < batch->size; at = align_size(at)) {
		struct cell *row = (void *)(batch->data + at);

		at += writer->column_count * sizeof(*row);
		for (size_t i = 0; i < writer->column_count; i++) {
			if (row[i].type >= CELL_TEXT) {
				row[i].bytes = (const char *)batch->data + at;
				at += row[i].size;
			}
		}
		row_writer_put(writer, row);
	}
}

static void *consume(void *context)
{
	struct row_relay *rows = context;
	struct buffer *batch;

	while (!rows->writer->sink->failed && (batch = relay_take_full(&rows->relay))) {
		write_batch(rows->writer, batch);
		relay_return(&rows->relay);
	}
	relay_close(&rows->relay);
	return NULL;
}

bool row_relay_start(struct row_relay *rows, struct row_writer *writer)
{
	*rows = (struct row_relay){ .writer = writer, .column_count = writer->column_count };
	return relay_start(&rows->relay, RELAY_FEW_BATCHES, consume, rows);
}

struct cell *row_relay_room(struct row_relay *rows)
{
	size_t size = rows->column_count * sizeof(struct cell);

	if (unlikely(!rows->batch) && !(rows->batch = relay_take_empty(&rows->relay)))
		return NULL;

	struct buffer *batch = rows->batch;

	if (unlikely(batch->capacity - batch->size < size))
		buffer_reserve(batch, size);
	for (size_t ahead = 1024; ahead < 1024 + 3 * 64; ahead += 64)
		relay_claim_line((void *)((uintptr_t)batch->data + batch->size + ahead));
	return (void *)(batch->data + batch->size);
}

void row_relay_add(struct row_relay *rows)
{
	struct buffer *batch = rows->batch;
	size_t start = batch->size, end = batch->size += rows->column_count * sizeof(struct cell);

	/* The cells move if the batch has to grow. */
	for (size_t at = start; at < end; at += sizeof(struct cell)) {
		const struct cell *cell = (const void *)(batch->data + at);

		if (cell->type >= CELL_TEXT)
			buffer_put(batch, cell->bytes, cell->size);
	}
	if (unlikely(align_size(batch->size) > batch->capacity))
		buffer_reserve(batch, sizeof(int64_t));
	batch->size = align_size(batch->size);
	if (batch->size >= RELAY_BATCH_SIZE) {
		relay_pass(&rows->relay);
		rows->batch = NULL;
	}
}

void row_relay_finish(struct row_relay *rows)
{
	if (rows->batch)
		relay_pass(&rows->relay);
	relay_finish(&rows->relay);
}
