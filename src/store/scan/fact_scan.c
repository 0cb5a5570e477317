#include "store/scan/fact_scan.h"

#include <stdlib.h>

#define BATCH_FACTS 512

static const char *totals_of(const struct schema_table *facts)
{
	const struct schema_table *table = schema_tables;

	while (table->name && table->summed != facts)
		table++;
	return table->name;
}

/* Facts that were derived for an older database are in no block, and so make one of any time. */
static int list_blocks(struct fact_scan *scan, sqlite3 *db, struct error *err)
{
	SCOPED_STATEMENT *rows = sql_prepare(
		db, err,
		"WITH own AS (SELECT first_id, last_id, first_ns, last_ns FROM " SCAN_READS " "
		"WHERE totals = %Q) SELECT * FROM own UNION ALL "
		"SELECT 1, %lld, 0, %lld WHERE NOT EXISTS (SELECT 1 FROM own) ORDER BY 1",
		totals_of(scan->table), (long long)HIGHEST_ID, (long long)INT64_MAX);
	int64_t last_id = 0;
	int status;

	while ((status = sql_step(rows, err)) > 0) {
		const struct scanned_block block = {
			.first_id = MAX(sql_integer(rows, 0), last_id + 1),
			.whole = { MIN(sql_integer(rows, 1), HIGHEST_ID), sql_integer(rows, 2),
				   sql_integer(rows, 3) },
		};

		if (block.first_id > block.whole.last_id)
			continue;
		*array_push(&scan->blocks) = block;
		last_id = block.whole.last_id;
	}
	return status;
}

struct fact_scan *fact_scan_open(sqlite3 *db, const char *table, struct error *err)
{
	struct fact_scan *scan = allocate(1, sizeof(*scan));

	scan->table = schema_find_table(table);
	scan->rows = sql_prepare(db, err, "SELECT * FROM %s WHERE id >= ? ORDER BY id", table);
	if (!scan->rows || list_blocks(scan, db, err) < 0) {
		fact_scan_close(scan);
		return NULL;
	}
	scan->ahead.count = scan->table->fact_integers;
	page_reader_open(&scan->pages, db, table);
	return scan;
}

void fact_scan_start(struct fact_scan *scan, int64_t from, int64_t to)
{
	scan->from = from;
	scan->to = to;
	scan->block = scan->batches_begun = 0;
	scan->id = scan->batch.last_id = 0;
}

static bool overlaps(const struct fact_scan *scan, int64_t first_ns, int64_t last_ns)
{
	return last_ns > scan->from && first_ns < scan->to;
}

/* Notes the batch that has ended, and moves to just before the next that may matter. */
static __attribute__((noinline)) bool next_batch(struct fact_scan *scan)
{
	for (; scan->block < scan->blocks.count; scan->block++, scan->batches_begun = 0) {
		struct scanned_block *block = &scan->blocks.items[scan->block];

		if (scan->batches_begun > block->batches.count)
			*array_push(&block->batches) = scan->batch;
		while (overlaps(scan, block->whole.first_ns, block->whole.last_ns)) {
			const struct fact_batch *known = block->batches.items;
			size_t at = scan->batches_begun++;
			int64_t before = at ? known[at - 1].last_id : block->first_id - 1;
			bool is_known = at < block->batches.count;

			if (before == block->whole.last_id)
				break;
			if (is_known && !overlaps(scan, known[at].first_ns, known[at].last_ns))
				continue;
			scan->work += BATCH_FACTS;
			scan->id = before;
			scan->batch = (struct fact_batch){ MIN(before + BATCH_FACTS,
							       block->whole.last_id),
							   INT64_MAX, INT64_MIN };
			scan->is_in_rows = false;
			return true;
		}
	}
	return false;
}

/* Reads the first row from `id` on, and gives 0 if the batch has no more. */
static __attribute__((noinline)) int select_row(struct fact_scan *scan, int64_t *integers,
						struct error *err)
{
	const int count = (int)scan->table->fact_integers;

	if (!scan->is_in_rows) {
		sqlite3_reset(scan->rows);
		sqlite3_bind_int64(scan->rows, 1, scan->id);
		scan->is_in_rows = true;
	}

	int status = sql_step(scan->rows, err);
	int64_t id = status > 0 ? sql_integer(scan->rows, 0) : INT64_MAX;

	/* Where ids are missing, the batch reaches to just before the next row. */
	if (id < scan->id || id > scan->batch.last_id) {
		int64_t block_end = scan->blocks.items[scan->block].whole.last_id;

		scan->id = scan->batch.last_id = id < scan->id ? block_end : MIN(id - 1, block_end);
		return MIN(status, 0);
	}
	scan->id = id;
	for (int i = 0; i < count; i++)
		integers[i] = sql_integer(scan->rows, 1 + i);
	scan->text = (struct row_text){ 0 };
	if (sqlite3_column_count(scan->rows) > 1 + count) {
		scan->text.bytes = sql_text(scan->rows, 1 + count);
		scan->text.size = (size_t)sqlite3_column_bytes(scan->rows, 1 + count);
	}
	return 1;
}

int fact_scan_next(struct fact_scan *scan, void *fact, struct error *err)
{
	int64_t *integers = fact;

	while (likely(scan->id < scan->batch.last_id) || next_batch(scan)) {
		scan->id++;
		if (unlikely(scan->is_in_rows ||
			     !decode_ahead_get(&scan->ahead, &scan->pages, scan->id, integers,
					       &scan->text))) {
			int status = select_row(scan, integers, err);

			if (status < 0)
				return -1;
			if (!status)
				continue;
		}
		if (fact_scan_admits(scan, integers))
			return 1;
	}
	sqlite3_reset(scan->rows);
	return 0;
}

void fact_scan_close(struct fact_scan *scan)
{
	if (!scan)
		return;
	for (size_t i = 0; i < scan->blocks.count; i++)
		free(scan->blocks.items[i].batches.items);
	decode_ahead_stop(&scan->ahead);
	free(scan->blocks.items);
	sqlite3_finalize(scan->rows);
	free(scan);
}
