#include "analyze/statement.h"

#include <stdlib.h>

#include "base/utf8.h"

static void bind_cell(sqlite3_stmt *statement, int index, const struct cell *value)
{
	struct buffer text = { 0 };

	if (value->type == CELL_INTEGER) {
		sqlite3_bind_int64(statement, index, value->integer);
	} else if (value->type == CELL_REAL) {
		sqlite3_bind_double(statement, index, value->real);
	} else {
		/* As the loader does, so that a name matches however it is typed. */
		utf8_put_repaired(&text, value->bytes, value->size);
		sqlite3_bind_text(statement, index, buffer_text(&text), -1, SQLITE_TRANSIENT);
		buffer_free(&text);
	}
}

static int bind_all(sqlite3_stmt *statement, const struct invocation *call, bool strict,
		    struct error *err)
{
	for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
		const char *name = sqlite3_bind_parameter_name(statement, i);
		const struct cell *value = name ? parameter_find(call, name + 1) : NULL;

		if (value)
			bind_cell(statement, i, value);
		else if (strict && name)
			return error_set(err, "%s has no value; give it one with --param %s=VALUE",
					 name, name + 1);
		else if (strict)
			return error_set(err, "parameters need names, such as :limit");
	}
	return 0;
}

static int explain_failure(sqlite3 *db, struct error *err)
{
	const char *cause = sqlite3_errmsg(db);

	if (strstr(cause, "no such table: ev_"))
		return error_set(err,
				 "%s; the trace has no such event. SELECT event, table_name FROM "
				 "event_types lists those it has",
				 cause);
	return error_set(err, "SQL: %s", cause);
}

int statement_prepare(sqlite3 *db, const char **sql, const struct invocation *call, bool strict,
		      sqlite3_stmt **statement, struct error *err)
{
	for (*statement = NULL; !*statement && **sql;)
		if (sqlite3_prepare_v2(db, *sql, -1, statement, sql) != SQLITE_OK)
			return explain_failure(db, err);
	if (!*statement || bind_all(*statement, call, strict, err) == 0)
		return 0;
	sqlite3_finalize(*statement);
	*statement = NULL;
	return -1;
}

struct cell statement_cell(sqlite3_stmt *statement, int column)
{
	sqlite3_value *value = sqlite3_column_value(statement, column);
	int type = sqlite3_value_type(value);

	if (type == SQLITE_INTEGER)
		return integer_cell(sqlite3_value_int64(value));
	if (type == SQLITE_FLOAT)
		return (struct cell){ .type = CELL_REAL, .real = sqlite3_value_double(value) };
	if (type == SQLITE_NULL)
		return (struct cell){ .type = CELL_NULL };

	/* As a blob, text needs no copy to end it with a NUL. */
	const char *bytes = sqlite3_value_blob(value);

	return (struct cell){ .type = type == SQLITE_TEXT ? CELL_TEXT : CELL_BLOB,
			      .bytes = bytes ? bytes : "",
			      .size = bytes ? (size_t)sqlite3_value_bytes(value) : 0 };
}

/* The statement has had its first step, which gave @status. */
static int write_all_rows(sqlite3_stmt *statement, int status, struct row_writer *writer,
			  struct cell *row, struct error *err)
{
	for (; status > 0; status = sql_step(statement, err)) {
		for (size_t i = 0; i < writer->column_count; i++)
			row[i] = statement_cell(statement, (int)i);
		if (row_writer_put(writer, row, err) < 0)
			return -1;
	}
	return status;
}

int statement_write_rows(sqlite3_stmt *statement, struct sink *sink, struct row_style style,
			 const struct layout *layout, struct error *err)
{
	/* Step first, so that a query that fails at once prints no header. */
	int status = sql_step(statement, err);
	size_t count = (size_t)sqlite3_column_count(statement);

	if (status < 0 || !count)
		return MIN(status, 0);

	const char **names = calloc(count, sizeof(*names));
	struct cell *row = calloc(count, sizeof(*row));
	struct row_writer writer;

	for (size_t i = 0; names && i < count; i++)
		if (!(names[i] = sqlite3_column_name(statement, (int)i)))
			names[i] = "";
	if (!names || !row) {
		status = error_no_memory(err);
	} else if (row_writer_start(&writer, sink, style, layout, names, count, err) < 0) {
		status = -1;
	} else {
		status = write_all_rows(statement, status, &writer, row, err);
		row_writer_finish(&writer, status == 0);
	}
	free(names);
	free(row);
	return status;
}
