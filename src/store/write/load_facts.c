/* The model's facts into their tables, their totals and their blocks. */
#include "store/write/loader.h"

/* A window costs one read of each block's sums, and of the single facts in a few blocks. */
#define LEAST_BLOCK_FACTS 4096
#define LEAST_FACTS_PER_SUM 32

void load_totals(struct loader *loader, const char *table, struct totals *totals)
{
	struct btree *tree = loader_table(loader, table);

	if (totals->failed)
		loader_fail(loader, "out of memory");
	totals_sort(totals);
	for (size_t i = 0; tree && i < totals->rows.count; i++) {
		row_start(&loader->row);
		row_put_integers(&loader->row, (const int64_t *)&totals->rows.items[i],
				 TOTAL_COLUMNS);
		btree_append(tree, &loader->row);
	}
}

static void close_block(struct fact_feed *feed, struct summing *summing)
{
	struct loader *loader = feed->loader;
	const struct btree *sums = loader_table(loader, "block_totals");
	struct totals *block = &summing->block;

	if (sums && block->touched) {
		int64_t first_total = sums->last_rowid + 1;

		for (size_t i = 0; summing->whole_from_blocks && i < block->rows.count; i++)
			totals_merge(&summing->whole, &block->rows.items[i]);
		summing->whole.failed |= block->failed;
		if (needs_table(loader->needs, "block_totals"))
			load_totals(loader, "block_totals", block);

		const int64_t numbers[] = {
			summing->block_first_id,
			feed->table->last_rowid,
			block->first,
			block->last,
			first_total,
			sums->last_rowid,
		};

		row_start(&loader->row);
		row_put_text(&loader->row, summing->measure->name);
		row_put_text(&loader->row, feed->shape->name);
		row_put_integers(&loader->row, numbers, ARRAY_SIZE(numbers));
		loader_append(loader, "blocks");
	}
	totals_clear(block);
	summing->block_first_id = feed->table->last_rowid + 1;
}

static void store_fact(struct fact_feed *feed, const void *fact)
{
	struct row *row = &feed->loader->row;
	const void *texts = (const int64_t *)fact + feed->shape->integer_count;

	row_start(row);
	row_put_null(row);
	row_put_integers(row, fact, feed->shape->integer_count);
	for (size_t i = 0; i < feed->shape->text_count; i++)
		row_put_text(row, ((const char *const *)texts)[i]);
	btree_append(feed->table, row);
}

static void take_fact(void *context, const void *fact)
{
	struct fact_feed *feed = context;

	if (feed->table)
		store_fact(feed, fact);
	for (size_t i = 0; i < feed->summing_count; i++) {
		struct summing *summing = feed->summings[i];

		if (summing->wants_whole)
			summing->measure->add(&summing->whole, fact);
		if (!feed->table || !feed->wants_blocks)
			continue;
		summing->measure->add(&summing->block, fact);

		size_t count = (size_t)(feed->table->last_rowid + 1 - summing->block_first_id);

		if (count >=
		    MAX(LEAST_BLOCK_FACTS, summing->block.rows.count * LEAST_FACTS_PER_SUM))
			close_block(feed, summing);
	}
}

void load_facts_start(struct loader *loader)
{
	const struct needs *needs = loader->needs;
	bool wants_blocks = needs_table(needs, "blocks") || needs_table(needs, "block_totals");

	for (size_t kind = 0; kind < FACT_KINDS; kind++) {
		struct fact_feed *feed = &loader->facts[kind];

		feed->loader = loader;
		feed->shape = &fact_tables[kind];
		if (needs_table(needs, feed->shape->name) || needs_table(needs, "block_totals"))
			feed->table = loader_table(loader, feed->shape->name);
		feed->wants_blocks = wants_blocks && feed->table;
		for (size_t i = 0; i < MEASURE_COUNT; i++) {
			struct summing *summing = &loader->summings[i];

			if (measures[i].kind != kind)
				continue;
			summing->measure = &measures[i];
			summing->wants_whole = needs_table(needs, measures[i].name);
			summing->whole.selection = loader->options->selection;
			summing->block.selection = SELECT_EVERYTHING;
			summing->block_first_id = 1;
			if (summing->wants_whole || feed->wants_blocks)
				feed->summings[feed->summing_count++] = summing;
			summing->whole_from_blocks =
				summing->wants_whole && feed->wants_blocks &&
				selection_is_everything(&summing->whole.selection);
			summing->wants_whole &= !summing->whole_from_blocks;
		}
		if (feed->table || feed->summing_count)
			loader->model->sinks[kind] = (struct fact_sink){ take_fact, feed };
	}
}

void load_facts_finish(struct loader *loader)
{
	for (size_t i = 0; i < MEASURE_COUNT; i++) {
		struct fact_feed *feed = &loader->facts[measures[i].kind];

		if (feed->wants_blocks)
			close_block(feed, &loader->summings[i]);
		load_totals(loader, measures[i].name, &loader->summings[i].whole);
	}
}
