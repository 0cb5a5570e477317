#include "output/table.h"

#include <stdlib.h>

#define MOST_HELD_ROWS 2000
#define GUTTER 2

struct table_column {
	const char *name;
	size_t width;
	bool has_text, hidden;
};

bool table_start(struct table *table, struct sink *sink, const char *const *names, size_t count,
		 bool hides_private)
{
	table->columns = arena_alloc(&table->arena, (count + 1) * sizeof(*table->columns));
	if (!table->columns)
		return false;
	table->sink = sink;
	for (size_t i = 0; i < count; i++) {
		struct cell name = text_cell(names[i]);

		table->columns[i] =
			(struct table_column){ names[i], cell_put_text(NULL, &name), false,
					       hides_private && names[i][0] == '_' };
		if (!table->columns[i].hidden)
			table->column_count = i + 1;
	}
	return true;
}

/* Padding is owed until a value follows, so that no line ends in spaces. */
static void put_cell(struct table *table, size_t index, const struct cell *cell, size_t *owed)
{
	const struct table_column *column = &table->columns[index];
	size_t width = cell_put_text(NULL, cell);
	size_t padding = width < column->width ? column->width - width : 0;

	if (column->hidden)
		return;
	if (!width) {
		*owed += padding + GUTTER;
		return;
	}
	sink_put_spaces(table->sink, *owed + (column->has_text ? 0 : padding));
	cell_put_text(table->sink, cell);
	*owed = GUTTER + (column->has_text ? padding : 0);
}

static void put_line(struct table *table, const struct cell *row)
{
	size_t owed = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		struct cell name = text_cell(table->columns[i].name);

		put_cell(table, i, row ? &row[i] : &name, &owed);
	}
	sink_put_char(table->sink, '\n');
}

static void release(struct table *table)
{
	size_t gutter = 0;

	put_line(table, NULL);
	for (size_t i = 0; i < table->column_count; i++) {
		if (table->columns[i].hidden)
			continue;
		sink_put_spaces(table->sink, gutter);
		for (size_t dash = 0; dash < table->columns[i].width; dash++)
			sink_put_char(table->sink, '-');
		gutter = GUTTER;
	}
	sink_put_char(table->sink, '\n');
	for (size_t i = 0; i < table->held.count; i++)
		put_line(table, table->held.items[i]);
	table->streaming = true;
}

static bool hold(struct table *table, const struct cell *row)
{
	struct cell *copy = arena_alloc(&table->arena, (table->column_count + 1) * sizeof(*copy));

	for (size_t i = 0; copy && i < table->column_count; i++) {
		struct table_column *column = &table->columns[i];

		copy[i] = row[i];
		column->width = MAX(column->width, cell_put_text(NULL, &row[i]));
		if (row[i].type < CELL_TEXT)
			continue;
		column->has_text = true;
		if (!(copy[i].bytes = arena_copy(&table->arena, row[i].bytes, row[i].size)))
			return false;
	}
	if (!copy || !array_extend_to(&table->held, table->held.count + 1))
		return false;
	table->held.items[table->held.count - 1] = copy;
	return true;
}

bool table_put(struct table *table, const struct cell *row)
{
	if (!table->streaming && table->held.count < MOST_HELD_ROWS)
		return hold(table, row);
	if (!table->streaming)
		release(table);
	put_line(table, row);
	return true;
}

void table_finish(struct table *table)
{
	if (table->sink && !table->streaming)
		release(table);
	free(table->held.items);
	arena_free(&table->arena);
}
