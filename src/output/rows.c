#include "output/rows.h"

/* Writes the header if @row is NULL. */
static void put_csv(struct row_writer *writer, const struct cell *row)
{
	struct cell cell = { .type = CELL_NULL };

	if (writer->style.trace) {
		cell = text_cell(row ? writer->style.trace : "trace");
		cell_put_csv(writer->sink, &cell, writer->style.formula_guard);
		sink_put_char(writer->sink, ',');
	}
	for (size_t i = 0; i < writer->column_count; i++) {
		cell = row ? row[i] : text_cell(writer->names[i]);
		if (i)
			sink_put_char(writer->sink, ',');
		cell_put_csv(writer->sink, &cell, writer->style.formula_guard);
	}
	/* Readers skip an empty line. */
	if (writer->column_count == 1 && !writer->style.trace &&
	    (cell.type == CELL_NULL || (cell.type >= CELL_TEXT && !cell.size)))
		sink_put_text(writer->sink, "\"\"");
	sink_put_char(writer->sink, '\n');
}

static void put_json(struct row_writer *writer, const struct cell *row)
{
	sink_put_text(writer->sink, writer->row_count || writer->style.trace ? ",\n{" : "\n{");
	if (writer->style.trace) {
		struct cell trace = text_cell(writer->style.trace);

		sink_put_text(writer->sink, "\"trace\":");
		cell_put_json(writer->sink, &trace);
		sink_put_char(writer->sink, ',');
	}
	for (size_t i = 0; i < writer->column_count; i++) {
		struct cell name = text_cell(writer->names[i]);

		if (i)
			sink_put_char(writer->sink, ',');
		cell_put_json(writer->sink, &name);
		sink_put_char(writer->sink, ':');
		cell_put_json(writer->sink, &row[i]);
	}
	sink_put_char(writer->sink, '}');
}

void row_writer_start(struct row_writer *writer, struct sink *sink, struct row_style style,
		      const char *const *names, size_t count)
{
	*writer = (struct row_writer){
		.sink = sink, .style = style, .names = names, .column_count = count
	};
	if (style.format == ROWS_CSV)
		put_csv(writer, NULL);
	else if (style.format == ROWS_JSON)
		sink_put_text(sink, style.trace ? "" : "[");
	else
		table_start(&writer->table, sink, names, count);
}

int row_writer_lay_out(struct row_writer *writer, const struct layout *layout, struct error *err)
{
	const char *const *names = writer->names;
	size_t count = writer->column_count;

	writer->layout = *layout;
	if (template_compile(&writer->row, layout->row, names, count, err) < 0)
		return -1;
	if (layout->group) {
		writer->group_column = column_named(names, count, layout->group_column);
		if (writer->group_column == count)
			return error_set(err, "the query has no column %s", layout->group_column);
		if (template_compile(&writer->group, layout->group, names, count, err) < 0)
			return -1;
	}
	if (layout->head)
		sink_put_text(writer->sink, layout->head);
	return 0;
}

static void put_laid_out(struct row_writer *writer, const struct cell *row)
{
	if (writer->layout.group) {
		const struct cell *key = &row[writer->group_column];
		int64_t value = key->type == CELL_INTEGER ? key->integer : NO_VALUE;

		if (!writer->row_count || value != writer->group_value)
			template_put(&writer->group, writer->sink, row);
		writer->group_value = value;
	}
	template_put(&writer->row, writer->sink, row);
}

void row_writer_put(struct row_writer *writer, const struct cell *row)
{
	if (writer->layout.row)
		put_laid_out(writer, row);
	else if (writer->style.format == ROWS_CSV)
		put_csv(writer, row);
	else if (writer->style.format == ROWS_JSON)
		put_json(writer, row);
	else
		table_put(&writer->table, row);
	writer->row_count++;
}

void row_writer_finish(struct row_writer *writer, bool whole)
{
	if (whole && writer->layout.foot)
		sink_put_text(writer->sink, writer->layout.foot);
	if (whole && writer->style.format == ROWS_JSON && !writer->style.trace)
		sink_put_text(writer->sink, writer->row_count ? "\n]\n" : "]\n");
	if (writer->table.sink && !writer->layout.row && (whole || writer->row_count))
		table_flush(&writer->table);
	table_free(&writer->table);
	template_free(&writer->row);
	template_free(&writer->group);
}

size_t column_named(const char *const *names, size_t count, const char *name)
{
	size_t column = 0;

	while (column < count && strcmp(names[column], name) != 0)
		column++;
	return column;
}
