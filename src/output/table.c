#include "output/table.h"

#include <stdlib.h>

#define MOST_HELD_ROWS 2000
#define GUTTER 2

struct table_column {
	struct cell name;
	size_t width;
	bool has_text;
};

void table_start(struct table *table, struct sink *sink, const char *const *names, size_t count)
{
	table->sink = sink;
	table->column_count = count;
	table->columns = arena_alloc(&table->arena, (count + 1) * sizeof(*table->columns));
	for (size_t i = 0; i < count; i++) {
		struct cell name = text_cell(names[i]);

		table->columns[i] =
			(struct table_column){ name, cell_put_text(NULL, &name), false };
	}
}

/* Padding is owed until a value follows, so that no line ends in spaces. */
static void put_cell(struct table *table, size_t index, const struct cell *cell, size_t *owed)
{
	const struct table_column *column = &table->columns[index];
	size_t width = cell_put_text(NULL, cell);
	size_t padding = width < column->width ? column->width - width : 0;

	if (!width) {
		*owed += padding + GUTTER;
		return;
	}
	sink_put_spaces(table->sink, *owed + (column->has_text ? 0 : padding));
	cell_put_text(table->sink, cell);
	*owed = GUTTER + (column->has_text ? padding : 0);
}

/* Writes the header if @row is NULL. */
static void put_line(struct table *table, const struct cell *row)
{
	size_t owed = 0;

	for (size_t i = 0; i < table->column_count; i++)
		put_cell(table, i, row ? &row[i] : &table->columns[i].name, &owed);
	sink_put_char(table->sink, '\n');
}

void table_flush(struct table *table)
{
	if (table->streaming)
		return;
	put_line(table, NULL);
	for (size_t i = 0; i < table->column_count; i++) {
		sink_put_spaces(table->sink, i ? GUTTER : 0);
		for (size_t dash = 0; dash < table->columns[i].width; dash++)
			sink_put_char(table->sink, '-');
	}
	sink_put_char(table->sink, '\n');
	for (size_t i = 0; i < table->held.count; i++)
		put_line(table, table->held.items[i]);
	table->streaming = true;
}

static void hold(struct table *table, const struct cell *row)
{
	struct cell *copy = arena_alloc(&table->arena, (table->column_count + 1) * sizeof(*copy));

	for (size_t i = 0; i < table->column_count; i++) {
		struct table_column *column = &table->columns[i];

		copy[i] = row[i];
		column->width = MAX(column->width, cell_put_text(NULL, &row[i]));
		if (row[i].type >= CELL_TEXT) {
			column->has_text = true;
			copy[i].bytes = arena_copy(&table->arena, row[i].bytes, row[i].size);
		}
	}
	*array_push(&table->held) = copy;
}

void table_put(struct table *table, const struct cell *row)
{
	if (table->held.count < MOST_HELD_ROWS) {
		hold(table, row);
	} else {
		table_flush(table);
		put_line(table, row);
	}
}

void table_free(struct table *table)
{
	free(table->held.items);
	arena_free(&table->arena);
}
