#include "store/scan/decode_ahead.h"

#include <stdlib.h>

/* Decoding this many rows takes longer than starting a thread. */
#define LONG_STREAK 8192

struct decoder {
	struct relay relay;
	/* The thread owns the rest. */
	struct page_reader pages;
	size_t count;
	int64_t rowid;
};

/* Gives false at a row that the reader declines, as it does past the last. */
static bool fill_batch(struct decoder *decoder, struct buffer *batch)
{
	const size_t count = decoder->count, row_size = count * sizeof(int64_t);
	const size_t most = RELAY_BATCH_SIZE / row_size;
	int64_t *row = (int64_t *)buffer_reset_to(batch, RELAY_BATCH_SIZE);
	struct row_text text;
	size_t done = 0;

	for (; done < most; done++, row += count) {
		relay_claim_line(row + 64);
		if (!page_reader_get(&decoder->pages, decoder->rowid++, row, count, &text))
			break;
		if (text.bytes)
			row[0] = NO_VALUE;
	}
	batch->size = done * row_size;
	return done == most;
}

static void *decode(void *context)
{
	struct decoder *decoder = context;
	struct buffer *batch;

	for (bool has_more = true; has_more && (batch = relay_take_empty(&decoder->relay));) {
		has_more = fill_batch(decoder, batch);
		relay_pass(&decoder->relay);
	}
	relay_close(&decoder->relay);
	return NULL;
}

/* Only our own files are known to be safe for two threads to read, and they alone never change. */
static bool may_share(sqlite3_file *file)
{
#ifdef KWORK_EXTENSION
	(void)file;
	return false;
#else
	return file && file->pMethods->xDeviceCharacteristics(file) & SQLITE_IOCAP_IMMUTABLE;
#endif
}

static void start(struct decode_ahead *ahead, const struct page_reader *pages)
{
	struct decoder *decoder = allocate(1, sizeof(*decoder));

	decoder->pages.file = pages->file;
	decoder->pages.root = pages->root;
	decoder->count = ahead->count;
	decoder->rowid = ahead->rowid;
	if (relay_start(&decoder->relay, RELAY_FEW_BATCHES, decode, decoder))
		ahead->decoder = decoder;
	else
		free(decoder);
}

/* Moves on to @rowid, and gives false if the thread has ended before that. */
static bool skip_to(struct decode_ahead *ahead, int64_t rowid)
{
	for (;;) {
		int64_t left = (ahead->end - ahead->at) / (int64_t)ahead->count;
		int64_t step = MIN(rowid - ahead->rowid, left);

		ahead->rowid += step;
		if (step < left) {
			ahead->at += step * (int64_t)ahead->count;
			return true;
		}
		if (ahead->at)
			relay_return(&ahead->decoder->relay);

		const struct buffer *batch = relay_take_full(&ahead->decoder->relay);

		if (!batch)
			return false;
		ahead->at = (const int64_t *)batch->data;
		ahead->end = ahead->at + batch->size / sizeof(int64_t);
	}
}

/* Gives whether the row is now the next of the batch. */
static bool seek(struct decode_ahead *ahead, const struct page_reader *pages, int64_t rowid)
{
	if (ahead->decoder && rowid >= ahead->rowid && rowid - ahead->rowid < LONG_STREAK &&
	    skip_to(ahead, rowid))
		return true;
	decode_ahead_stop(ahead);
	ahead->streak = rowid == ahead->rowid ? ahead->streak + 1 : 0;
	ahead->rowid = rowid + 1;
	if (ahead->streak == LONG_STREAK && may_share(pages->file))
		start(ahead, pages);
	return false;
}

bool decode_ahead_get(struct decode_ahead *ahead, struct page_reader *pages, int64_t rowid,
		      int64_t *integers, struct row_text *text)
{
	const int64_t *row = decode_ahead_take(ahead, rowid);

	if (!row && seek(ahead, pages, rowid))
		row = decode_ahead_take(ahead, rowid);
	if (!row)
		return page_reader_get(pages, rowid, integers, ahead->count, text);
	memcpy(integers, row, ahead->count * sizeof(*row));
	*text = (struct row_text){ 0 };
	return true;
}

void decode_ahead_stop(struct decode_ahead *ahead)
{
	if (!ahead->decoder)
		return;
	relay_finish(&ahead->decoder->relay);
	free(ahead->decoder);
	*ahead = (struct decode_ahead){ .count = ahead->count };
}
