/*
 * A spool takes records in any order and gives them back by time. Those of one time keep the order
 * in which they went in. Beyond a megabyte they are kept in a temporary file.
 *
 * Nothing is moved. Each step back in time starts a new sequence, and reading merges the sequences,
 * so text that is in order already costs a single one:
 *
 *   in          10 20 30 | 15 40 | 35
 *   sequences   A          B       C
 *   out         10 15 20 30 35 40
 */
#pragma once

#include "base/containers/heap.h"
#include "base/files/file.h"

/* Every record starts with this. */
struct spool_header {
	int64_t time;
	uint32_t size;	 /* of the whole record: a multiple of 8 */
	bool comes_last; /* it follows the other records of its time, whenever they went in */
};

/* A part of the file that has been read. */
struct spool_window {
	uint64_t offset;
	struct buffer bytes;
};

/* A sequence is records that lie side by side in the order of time. */
struct spool_sequence {
	int64_t first_order;
	uint64_t offset, end;
	struct spool_window *window; /* while it is being merged */
};

/* Set `fault`, set file.fd to -1, and leave the rest zero. */
struct spool {
	struct error *fault; /* is set if the temporary file cannot be written */
	struct file file;
	struct buffer tail; /* what follows the file */
	ARRAY(struct spool_sequence) sequences;
	int64_t latest_order;

	size_t next_sequence;
	merge_heap heap;
	bool top_is_out; /* the first record of the heap's top sequence has been given */
	struct spool_window for_lookups;
	uint64_t bytes_out;
};

/* Gives the offset at which the next record will be. */
static inline uint64_t spool_size(const struct spool *spool)
{
	return spool->file.size + spool->tail.size;
}

/* Starts a record. The caller appends all of it, @header included, to the buffer that this gives.
 */
struct buffer *spool_add(struct spool *spool, const struct spool_header *header);
/* Overwrites a word in a record that has been added. */
void spool_patch(struct spool *spool, uint64_t offset, uint64_t word);
/* Readies the records for reading. Gives -1 if `fault` is set, now or from before. */
int spool_finish(struct spool *spool);
/* Gives 1 with the next record, which lasts until the next call; 0 at the end; or -1. */
int spool_next(struct spool *spool, const void **record, struct error *err);
/* Gives the record at @offset, which lasts until the next lookup, or NULL on failure. */
const void *spool_look_up(struct spool *spool, uint64_t offset, struct error *err);
void spool_free(struct spool *spool);
