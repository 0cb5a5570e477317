/*
 * Decoding rows takes most of a long scan. So once many consecutive rows have been asked for, a
 * second thread decodes those that follow, until the scan jumps elsewhere.
 */
#pragma once

#include "base/relay.h"
#include "store/scan/page_reader.h"

/* Set `count` and leave the rest zero. */
struct decode_ahead {
	size_t count;		 /* of the integers in a row */
	int64_t rowid;		 /* of the row at `at`, or else of the one that is expected next */
	const int64_t *at, *end; /* the rest of the batch, which is NULL unless a thread runs */
	int64_t streak;		 /* how many consecutive rows have been read without a thread */
	struct decoder *decoder; /* the thread, or NULL */
};

/* This is the slow path of decode_ahead_get(). It gives whether the row is now at `at`. */
bool decode_ahead_seek(struct decode_ahead *ahead, const struct page_reader *pages, int64_t rowid);
void decode_ahead_stop(struct decode_ahead *ahead);

/* Does as page_reader_get(). */
static inline bool decode_ahead_get(struct decode_ahead *ahead, struct page_reader *pages,
				    int64_t rowid, int64_t *integers, struct row_text *text)
{
	const size_t count = ahead->count;

	if (likely(rowid == ahead->rowid && ahead->at != ahead->end) ||
	    decode_ahead_seek(ahead, pages, rowid)) {
		const int64_t *row = ahead->at;

		ahead->at += count;
		ahead->rowid++;
		__builtin_prefetch(row + 64);
		/* A row with a text is marked so, and is decoded again. */
		if (likely(row[0] != NO_VALUE)) {
			memcpy(integers, row, count * sizeof(*row));
			*text = (struct row_text){ 0 };
			return true;
		}
	}
	return page_reader_get(pages, rowid, integers, count, text);
}
