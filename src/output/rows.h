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
	const char *group; /* It is printed before each row whose integer `group_column` is new. */
	const char *group_column;
};

struct row_style {
	enum row_format format;
	bool formula_guard;
	bool hides_private; /* If so, columns whose names start with _ serve only a layout. */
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

/* @layout may be NULL. It and @names must outlive the writer. After a failure, nothing is left. */
int row_writer_start(struct row_writer *writer, struct sink *sink, struct row_style style,
		     const struct layout *layout, const char *const *names, size_t count,
		     struct error *err);
int row_writer_put(struct row_writer *writer, const struct cell *row, struct error *err);
/* Ends the output if @whole, and frees the writer. */
void row_writer_finish(struct row_writer *writer, bool whole);
