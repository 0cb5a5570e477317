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

/* Does as page_reader_get(), and starts or stops the thread as it sees fit. */
bool decode_ahead_get(struct decode_ahead *ahead, struct page_reader *pages, int64_t rowid,
		      int64_t *integers, struct row_text *text);
void decode_ahead_stop(struct decode_ahead *ahead);

/*
 * Gives the integers of the row if it is the next of the batch, and else NULL. A row with a text
 * has NO_VALUE as its first, and is not given.
 */
static inline const int64_t *decode_ahead_take(struct decode_ahead *ahead, int64_t rowid)
{
	const int64_t *row = ahead->at;

	if (unlikely(rowid != ahead->rowid || row == ahead->end || row[0] == NO_VALUE))
		return NULL;
	ahead->at += ahead->count;
	ahead->rowid++;
	__builtin_prefetch(row + 64);
	return row;
}
