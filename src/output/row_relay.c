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

bool row_relay_put(struct row_relay *rows, const struct cell *row)
{
	size_t size = rows->column_count * sizeof(*row);

	if (unlikely(!rows->batch) && !(rows->batch = relay_take_empty(&rows->relay)))
		return false;
	for (size_t i = 0; i < rows->column_count; i++)
		size += row[i].type >= CELL_TEXT ? row[i].size : 0;

	uint8_t *at = buffer_reserve(rows->batch, align_size(size));

	at = mempcpy(at, row, rows->column_count * sizeof(*row));
	for (size_t i = 0; i < rows->column_count; i++)
		if (row[i].type >= CELL_TEXT)
			at = mempcpy(at, row[i].bytes, row[i].size);
	rows->batch->size += align_size(size);
	if (rows->batch->size >= RELAY_BATCH_SIZE) {
		relay_pass(&rows->relay);
		rows->batch = NULL;
	}
	return true;
}

void row_relay_finish(struct row_relay *rows)
{
	if (rows->batch)
		relay_pass(&rows->relay);
	relay_finish(&rows->relay);
}
