#include "output/rows.h"

static bool is_hidden(const struct row_writer *writer, size_t column)
{
	return writer->style.hides_private && writer->names[column][0] == '_';
}

/* The header, if @row is NULL. */
static void put_csv(struct row_writer *writer, const struct cell *row)
{
	size_t shown = 0;
	bool blank = false;

	for (size_t i = 0; i < writer->column_count; i++) {
		if (is_hidden(writer, i))
			continue;

		struct cell cell = row ? row[i] : text_cell(writer->names[i]);

		if (shown++)
			sink_put_char(writer->sink, ',');
		cell_put_csv(writer->sink, &cell, writer->style.formula_guard);
		blank = cell.type == CELL_NULL || (cell.type >= CELL_TEXT && !cell.size);
	}
	/* Readers skip an empty line. */
	if (shown == 1 && blank)
		sink_put_text(writer->sink, "\"\"");
	sink_put_char(writer->sink, '\n');
}

static void put_json(struct row_writer *writer, const struct cell *row)
{
	const char *separator = "";

	sink_put_text(writer->sink, writer->row_count ? ",\n{" : "\n{");
	for (size_t i = 0; i < writer->column_count; i++) {
		struct cell name = text_cell(writer->names[i]);

		if (is_hidden(writer, i))
			continue;
		sink_put_text(writer->sink, separator);
		cell_put_json(writer->sink, &name);
		sink_put_char(writer->sink, ':');
		cell_put_json(writer->sink, &row[i]);
		separator = ",";
	}
	sink_put_char(writer->sink, '}');
}

static int start_layout(struct row_writer *writer, struct error *err)
{
	const struct layout *layout = &writer->layout;

	if (template_compile(&writer->row, layout->row, writer->names, writer->column_count, err) <
	    0)
		return -1;
	if (layout->group) {
		while (writer->group_column < writer->column_count &&
		       strcmp(writer->names[writer->group_column], layout->group_column) != 0)
			writer->group_column++;
		if (writer->group_column == writer->column_count)
			return error_set(err, "the query has no column %s", layout->group_column);
		if (template_compile(&writer->group, layout->group, writer->names,
				     writer->column_count, err) < 0)
			return -1;
	}
	if (layout->head)
		sink_put_text(writer->sink, layout->head);
	return 0;
}

int row_writer_start(struct row_writer *writer, struct sink *sink, struct row_style style,
		     const struct layout *layout, const char *const *names, size_t count,
		     struct error *err)
{
	int status = 0;

	*writer = (struct row_writer){
		.sink = sink, .style = style, .names = names, .column_count = count
	};
	if (style.format == ROWS_CSV) {
		put_csv(writer, NULL);
	} else if (style.format == ROWS_JSON) {
		sink_put_char(sink, '[');
	} else if (layout && layout->row) {
		writer->layout = *layout;
		status = start_layout(writer, err) < 0 ? error_prefix(err, "text layout") : 0;
	} else if (!table_start(&writer->table, sink, names, count, style.hides_private)) {
		status = error_no_memory(err);
	}
	if (status < 0)
		row_writer_finish(writer, false);
	return status;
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

int row_writer_put(struct row_writer *writer, const struct cell *row, struct error *err)
{
	if (writer->layout.row)
		put_laid_out(writer, row);
	else if (writer->style.format == ROWS_CSV)
		put_csv(writer, row);
	else if (writer->style.format == ROWS_JSON)
		put_json(writer, row);
	else if (!table_put(&writer->table, row))
		return error_no_memory(err);
	writer->row_count++;
	return unlikely(writer->sink->failed) ? sink_flush(writer->sink, err) : 0;
}

void row_writer_finish(struct row_writer *writer, bool whole)
{
	if (!whole && !writer->table.held.count)
		writer->table.sink = NULL;
	table_finish(&writer->table);
	if (whole && writer->layout.foot)
		sink_put_text(writer->sink, writer->layout.foot);
	if (whole && writer->style.format == ROWS_JSON)
		sink_put_text(writer->sink, writer->row_count ? "\n]\n" : "]\n");
	template_free(&writer->row);
	template_free(&writer->group);
}
