/*
 * Records that go in in any order and come out by time, equal times in the order they went in.
 * Beyond a megabyte they are kept in a temporary file.
 */
#pragma once

#include "base/file.h"
#include "base/heap.h"

/* What every record starts with. */
struct spool_header {
	int64_t time;
	uint32_t size;	 /* of the whole record: a multiple of 8 */
	bool comes_last; /* it follows the other records of its time, whenever they went in */
};

/* Records that lie side by side in rising time. */
struct spool_sequence {
	int64_t first_order;
	uint64_t offset, end;
};

/* Set file.fd to -1 and leave the rest zero. */
struct spool {
	struct file file;
	struct buffer tail; /* what follows the file */
	ARRAY(struct spool_sequence) sequences;
	int64_t latest_order;

	const uint8_t *bytes; /* all records, once finished */
	size_t next_sequence;
	merge_heap heap;
	uint64_t bytes_out, bytes_released;
};

/* Where the next record will be. */
static inline uint64_t spool_size(const struct spool *spool)
{
	return spool->file.size + spool->tail.size;
}

int spool_add(struct spool *spool, const struct spool_header *record, struct error *err);
/* Overwrites a word in a record that has been added. */
int spool_patch(struct spool *spool, uint64_t offset, uint64_t word, struct error *err);
int spool_finish(struct spool *spool, struct error *err);
/* 1 with the next record, which lasts as long as the spool; 0 at the end; or -1. */
int spool_next(struct spool *spool, const struct spool_header **record, struct error *err);
void spool_free(struct spool *spool);
