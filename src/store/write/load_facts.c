/*
 * The model's facts go into their tables, their totals and their blocks.
 *
 * A table of totals sums one table of facts by key. A stored database must also give the sums of
 * any window without reading every fact, so the facts are cut into blocks, each with its own sums:
 *
 *   run_facts      1 ... 4096     4097 ... 8192    8193 ... 12288   12289 ... 13000
 *   blocks         0.0 to 1.1 s   1.0 to 2.3 s     2.3 to 3.0 s     2.9 to 3.2 s
 *   block_totals   rows 1 to 12   rows 13 to 22    rows 23 to 34    rows 35 to 39
 *
 * For --time 0.9,2.5, read/narrow.c takes the ten sums of the second block, which lies inside. It
 * sums the single facts of the first and the third, which cross an edge, and skips the fourth.
 * Blocks may overlap in time, because facts are in the order of their ends.
 */
#include "store/write/loader.h"

/* A window costs one read of each block's sums, and of the single facts in a few blocks. */
#define LEAST_BLOCK_FACTS 4096
#define LEAST_FACTS_PER_SUM 32
#define FEW_SUMS 1024

bool loader_next_total(struct loader *loader, struct totals *totals, struct total *row)
{
	struct error cause;
	int status = totals_next(totals, row, &cause);

	if (status < 0)
		table_file_fail(&loader->file, &cause);
	return status > 0;
}

static void store_total(struct loader *loader, struct btree *tree, const struct total *total)
{
	row_put_integers(row_start(&loader->row), (const int64_t *)total, TOTAL_COLUMNS);
	row_queue_put_next(&loader->file.queue, tree, &loader->row);
}

void load_totals(struct loader *loader, const char *table, struct totals *totals)
{
	struct btree *tree = table_file_rows(&loader->file, table);

	for (struct total total; loader_next_total(loader, totals, &total);)
		store_total(loader, tree, &total);
}

/* Adds the row in `blocks`, whose sums were stored from @first_total on, and starts the next. */
static void list_block(struct loader *loader, struct summing *summing, int64_t last_id,
		       int64_t first_total)
{
	struct totals *block = &summing->block;
	const int64_t numbers[] = {
		summing->block_first_id,   last_id, block->first, block->last, first_total,
		loader->block_total_count,
	};

	if (block->touched) {
		row_put_text(row_start(&loader->row), summing->table->name);
		row_put_text(&loader->row, summing->table->summed->name);
		row_put_integers(&loader->row, numbers, ARRAY_SIZE(numbers));
		loader_append(loader, "blocks");
	}
	block->touched = false;
	summing->block_first_id = last_id + 1;
}

void load_block(struct loader *loader, struct summing *summing, int64_t last_id)
{
	struct btree *sums = table_file_rows(&loader->file, "block_totals");
	int64_t first_total = loader->block_total_count + 1;
	bool stores_sums = needs_table(loader->needs, "block_totals");

	for (struct total total; loader_next_total(loader, &summing->block, &total);) {
		if (summing->whole_from_blocks)
			totals_merge(&summing->whole, &total);
		if (stores_sums)
			store_total(loader, sums, &total);
		loader->block_total_count += stores_sums;
	}
	list_block(loader, summing, last_id, first_total);
	totals_clear(&summing->block);
}

/* A few sums that only go into the whole may as well run on into the next block. */
static void end_full_block(struct loader *loader, struct summing *summing, int64_t last_id)
{
	if (needs_table(loader->needs, "block_totals") || summing->block.rows.count > FEW_SUMS)
		load_block(loader, summing, last_id);
	else
		list_block(loader, summing, last_id, 1);
}

static void store_fact(struct fact_feed *feed, const void *fact)
{
	size_t count = feed->integer_count, text_count = feed->text_count;
	const char *const *texts = (const void *)((const int64_t *)fact + count);
	struct row_queue *queue = &feed->loader->file.queue;
	bool has_text = false;

	for (size_t i = 0; i < text_count; i++)
		has_text |= texts[i] != NULL;
	if (!has_text) {
		row_queue_put_integers(queue, feed->rows, ++feed->last_id, 1, fact, count);
		return;
	}

	struct row *row = row_start_keyed(&feed->loader->row);

	row_put_integers(row, fact, count);
	for (size_t i = 0; i < text_count; i++)
		row_put_text(row, texts[i]);
	for (size_t i = 1 + count + text_count; i < feed->table->column_count; i++)
		row_put_null(row);
	row_queue_put(queue, feed->rows, ++feed->last_id, row);
}

static void take_fact(void *context, const void *fact)
{
	struct fact_feed *feed = context;

	if (feed->rows)
		store_fact(feed, fact);
	for (struct summing *summing = feed->summings; summing; summing = summing->next) {
		if (summing->wants_whole)
			summing->table->sum(&summing->whole, fact);
		if (!feed->rows || !feed->wants_blocks)
			continue;
		summing->table->sum(&summing->block, fact);

		size_t count = (size_t)(feed->last_id + 1 - summing->block_first_id);

		if (count >= MAX(LEAST_BLOCK_FACTS,
				 summing->block.rows.count * LEAST_FACTS_PER_SUM) ||
		    totals_are_crowded(&summing->block))
			end_full_block(feed->loader, summing, feed->last_id);
	}
}

/* Does take_fact() where one table of totals is all that is needed, as for most reports. */
static void take_for_one_sum(void *context, const void *fact)
{
	struct summing *summing = context;

	summing->table->sum(&summing->whole, fact);
}

static struct fact_sink sink_for(struct fact_feed *feed)
{
	struct summing *summing = feed->summings;

	return !feed->rows && !summing->next && summing->wants_whole
		       ? (struct fact_sink){ take_for_one_sum, summing }
		       : (struct fact_sink){ take_fact, feed };
}

static void start_summing(struct fact_feed *feed, struct summing *summing)
{
	const struct loader *loader = feed->loader;
	bool is_needed = needs_table(loader->needs, summing->table->name);
	struct summing **last = &feed->summings;

	if (!is_needed && !feed->wants_blocks)
		return;
	summing->whole.selection = loader->options->selection;
	summing->block.selection = SELECT_EVERYTHING;
	/* Blocks that serve only to find facts by time need no sums, so nothing is selected. */
	if (!is_needed && !needs_whole_table(loader->needs, "block_totals"))
		summing->block.selection.from = INT64_MAX;
	summing->block_first_id = 1;
	summing->whole_from_blocks = is_needed && feed->wants_blocks &&
				     selection_is_everything(&summing->whole.selection);
	summing->wants_whole = is_needed && !summing->whole_from_blocks;
	while (*last)
		last = &(*last)->next;
	*last = summing;
}

static void start_rows(struct fact_feed *feed)
{
	struct loader *loader = feed->loader;
	/* The first column is the id. */
	size_t count = MAX(needs_leading_columns(loader->needs, feed->table), 2) - 1;

	feed->rows = table_file_rows(&loader->file, feed->table->name);
	feed->integer_count = MIN(count, feed->table->fact_integers);
	feed->text_count = count - feed->integer_count;
	feed->wants_blocks = needs_table(loader->needs, "blocks");
}

void load_facts_start(struct loader *loader)
{
	for (size_t i = 0; i < schema_table_count; i++) {
		const struct schema_table *table = &schema_tables[i];
		const struct schema_table *facts = table->is_facts ? table : table->summed;

		if (!facts)
			continue;

		struct fact_feed *feed = &loader->facts[facts->fact_kind];

		feed->loader = loader;
		feed->table = facts;
		if (table->summed) {
			loader->summings[i].table = table;
			start_summing(feed, &loader->summings[i]);
		} else if (needs_table(loader->needs, table->name)) {
			start_rows(feed);
		}
		if (feed->rows || feed->summings)
			loader->model->sinks[facts->fact_kind] = sink_for(feed);
	}
}

void close_blocks(struct loader *loader)
{
	for (struct fact_feed *feed = loader->facts; feed < loader->facts + FACT_KINDS; feed++)
		for (struct summing *summing = feed->summings; summing && feed->wants_blocks;
		     summing = summing->next)
			load_block(feed->loader, summing, feed->last_id);
}

void load_facts_finish(struct loader *loader)
{
	for (struct fact_feed *feed = loader->facts; feed < loader->facts + FACT_KINDS; feed++)
		for (struct summing *summing = feed->summings; summing; summing = summing->next)
			if (summing->wants_whole || summing->whole_from_blocks)
				load_totals(loader, summing->table->name, &summing->whole);
}
