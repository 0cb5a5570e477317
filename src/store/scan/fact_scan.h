/*
 * A scan gives C the stored facts of some time, as the structs of model/facts.h and in the order of
 * their ids. It serves the timeline and the absences, whose rows all have a start and a duration.
 *
 * It reads only the blocks that overlap the time. A trace of many tasks has large blocks, so the
 * scan notes the times of each small batch that it has read, and later passes skip by those.
 */
#pragma once

#include "base/limits.h"
#include "store/scan/decode_ahead.h"

/* Some consecutive facts, with their earliest start and their latest end. */
struct fact_batch {
	int64_t last_id, first_ns, last_ns;
};

struct scanned_block {
	int64_t first_id;
	struct fact_batch whole;
	ARRAY(struct fact_batch) batches; /* its first ones, as far as they have been read */
};

struct fact_scan {
	/* These describe the fact that was last given. */
	int64_t id;
	struct row_text text;
	int64_t work; /* about how many facts all passes have read */

	const struct schema_table *table;
	struct page_reader pages;
	struct decode_ahead ahead;
	sqlite3_stmt *rows; /* It reads from the row that `pages` declined to the batch's end. */
	bool is_in_rows;
	ARRAY(struct scanned_block) blocks;
	int64_t from, to; /* The caller may lower `to` during a pass. */
	size_t block, batches_begun;
	struct fact_batch batch; /* the one being read */
};

/* No table has this many rows. */
#define HIGHEST_ID (INT64_C(1) << 40)

/* The SQL that will use a scan must name this besides the table, so that it is loaded. */
#define SCAN_READS "_loaded_blocks"

/* Gives NULL after a failure. @table is timeline_facts or _absence_facts. */
struct fact_scan *fact_scan_open(sqlite3 *db, const char *table, struct error *err);
/* Begins a pass over the facts that end after @from and start before @to. */
void fact_scan_start(struct fact_scan *scan, int64_t from, int64_t to);
/*
 * Fills the integers of @fact and gives 1, or gives 0 at the end, or -1. A fact whose start or
 * duration is negative or beyond LIMIT_TIME is passed over, since only a damaged file has one.
 */
int fact_scan_next(struct fact_scan *scan, void *fact, struct error *err);
/* @scan may be NULL. */
void fact_scan_close(struct fact_scan *scan);

/* Notes the time of the fact that was just read, and tells whether the pass wants it. */
static inline bool fact_scan_admits(struct fact_scan *scan, const int64_t *integers)
{
	if (unlikely((uint64_t)(integers[0] | integers[1]) >= LIMIT_TIME))
		return false;

	int64_t start = integers[0], end = start + integers[1];

	scan->batch.first_ns = MIN(scan->batch.first_ns, start);
	scan->batch.last_ns = MAX(scan->batch.last_ns, end);
	return end > scan->from && start < scan->to;
}

/*
 * Gives the integers of the next fact where they lie, if another thread has decoded them. They last
 * until the scan moves on. After NULL, ask fact_scan_next().
 */
static inline const void *fact_scan_ready(struct fact_scan *scan)
{
	const int64_t *row;

	while (likely(scan->id < scan->batch.last_id && !scan->is_in_rows &&
		      (row = decode_ahead_take(&scan->ahead, scan->id + 1)))) {
		scan->id++;
		scan->text = (struct row_text){ 0 };
		if (likely(fact_scan_admits(scan, row)))
			return row;
	}
	return NULL;
}
