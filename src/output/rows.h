/* Writes a result's rows in the format that the user chose. */
#pragma once

#include "output/table.h"
#include "output/template.h"

enum row_format {
	ROWS_TEXT,
	ROWS_CSV,
	ROWS_JSON,
};

/* Any of these templates may be NULL. With no `row`, the rows become a plain table. */
struct layout {
	const char *head, *row, *foot;
	const char *group; /* printed before each row whose integer `group_column` is new */
	const char *group_column;
};

struct row_style {
	enum row_format format;
	bool formula_guard;
	/*
	 * If set, CSV and JSON start each row with this, as the column `trace`. Such JSON is only a
	 * part of an array: it has no brackets, and a comma before every row.
	 */
	const char *trace;
};

struct row_writer {
	struct sink *sink;
	struct row_style style;
	struct layout layout;
	const char *const *names;
	size_t column_count;
	uint64_t row_count;
	struct template row, group;
	size_t group_column;
	int64_t group_value;
	struct table table;
};

/* @names must outlive the writer. A failure to write shows in the sink. */
void row_writer_start(struct row_writer *writer, struct sink *sink, struct row_style style,
		      const char *const *names, size_t count);
/* Makes a writer of text use @layout, which has a `row`. Call it before the first row. */
int row_writer_lay_out(struct row_writer *writer, const struct layout *layout, struct error *err);
void row_writer_put(struct row_writer *writer, const struct cell *row);
/* Ends the output if @whole, and frees the writer. A zeroed one writes nothing. */
void row_writer_finish(struct row_writer *writer, bool whole);

/* Gives the place of @name among the @count @names, or @count if it is not there. */
size_t column_named(const char *const *names, size_t count, const char *name);
