#include "report/statement.h"

#include "base/utf8.h"
#include "output/row_relay.h"
#include "report/sql_mistake.h"
#include "store/restate/restate.h"
#include "store/schema.h"

/* A longer result is worth a second thread. */
#define ROWS_ON_ONE_THREAD 4096

void statement_bind(sqlite3_stmt *statement, int index, const struct cell *value)
{
	struct buffer text = { 0 };

	if (value->type == CELL_INTEGER) {
		sqlite3_bind_int64(statement, index, value->integer);
	} else if (value->type == CELL_REAL) {
		sqlite3_bind_double(statement, index, value->real);
	} else if (value->type == CELL_TEXT) {
		/* The loader repairs names too, so one matches however it is typed. */
		utf8_put_repaired(&text, value->bytes, value->size);
		sqlite3_bind_text(statement, index, buffer_text(&text), -1, SQLITE_TRANSIENT);
		buffer_free(&text);
	}
}

static int bind_all(sqlite3_stmt *statement, const struct parameters *parameters, bool strict,
		    struct error *err)
{
	for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
		const char *name = sqlite3_bind_parameter_name(statement, i);
		const struct cell *value = name ? parameters_get(parameters, name + 1) : NULL;

		if (value)
			statement_bind(statement, i, value);
		else if (strict && name)
			return error_set(err, "%s has no value; give it one with --param %s=VALUE",
					 name, name + 1);
		else if (strict)
			return error_set(err, "parameters need names, such as :limit");
	}
	return 0;
}

int statement_prepare(sqlite3 *db, const struct section *section, const char **sql,
		      const struct parameters *parameters, sqlite3_stmt **statement,
		      struct error *err)
{
	for (*statement = NULL; !*statement && **sql;) {
		const char *start = *sql;

		schema_yield_name(db, start);
		if (sqlite3_prepare_v2(db, start, -1, statement, sql) != SQLITE_OK) {
			sql_mistake_explain(db, section, start, err);
			return -1;
		}
	}
	if (*statement && section->is_plain)
		restate_to_seek(statement);
	/* A report's unset parameter is an option not given. In plain SQL it is a slip. */
	if (!*statement || bind_all(*statement, parameters, section->is_plain, err) == 0)
		return 0;
	sqlite3_finalize(*statement);
	*statement = NULL;
	return -1;
}

static bool template_uses(const char *template, const char *name)
{
	for (const char *at = template; at && (at = strchr(at, '{')); at++)
		if (strcspn(at + 1, ":}") == strlen(name) && !strncmp(at + 1, name, strlen(name)))
			return true;
	return false;
}

bool layout_shows(const struct layout *layout, const char *name)
{
	return template_uses(layout->row, name) || template_uses(layout->group, name) ||
	       (layout->group && !strcmp(layout->group_column, name));
}

/* Lists the shown columns. It gives NULL if they are all or none, or if two share a name. */
static char *list_shown(sqlite3_stmt *statement, const struct layout *layout)
{
	sqlite3_str *list = sqlite3_str_new(NULL);
	int count = sqlite3_column_count(statement), shown = 0;
	bool distinct = true;

	for (int i = 0; i < count; i++) {
		const char *name = statement_column_name(statement, i);

		for (int earlier = 0; earlier < i; earlier++)
			distinct &=
				sqlite3_stricmp(name, sqlite3_column_name(statement, earlier)) != 0;
		if (layout ? layout_shows(layout, name) : name[0] != '_')
			sqlite3_str_appendf(list, "%s\"%w\"", shown++ ? ", " : "", name);
	}
	if (!distinct || shown == count)
		sqlite3_str_reset(list);
	return sqlite3_str_finish(list);
}

sqlite3_stmt *statement_narrow(sqlite3_stmt *statement, const struct parameters *parameters,
			       const struct layout *layout)
{
	char *columns = list_shown(statement, layout);
	const char *sql = sqlite3_sql(statement);
	int size = (int)strlen(sql);
	sqlite3_stmt *narrow = NULL;
	struct error ignored;

	/* SQLite keeps a subquery's order when the outer query does nothing but pick columns. */
	if (columns && *columns)
		narrow = sql_prepare(sqlite3_db_handle(statement), &ignored,
				     "SELECT %s FROM (%.*s\n)", columns,
				     size - (sql[size - 1] == ';'), sql);
	sqlite3_free(columns);
	if (narrow)
		bind_all(narrow, parameters, false, &ignored);
	return narrow;
}

/* Filling the cell in place saves a copy that would have to wait for its parts to be stored. */
static inline void read_cell(struct cell *cell, sqlite3_value *value)
{
	int type = sqlite3_value_type(value);

	if (type == SQLITE_INTEGER) {
		cell->type = CELL_INTEGER;
		cell->integer = sqlite3_value_int64(value);
	} else if (type == SQLITE_FLOAT) {
		cell->type = CELL_REAL;
		cell->real = sqlite3_value_double(value);
	} else if (type == SQLITE_NULL) {
		*cell = (struct cell){ .type = CELL_NULL };
	} else {
		/* Taken as a blob, text needs no copy to end it with a NUL. */
		const char *bytes = sqlite3_value_blob(value);

		cell->type = type == SQLITE_TEXT ? CELL_TEXT : CELL_BLOB;
		cell->bytes = bytes ? bytes : "";
		cell->size = bytes ? (size_t)sqlite3_value_bytes(value) : 0;
	}
}

struct cell value_cell(sqlite3_value *value)
{
	struct cell cell = { 0 };

	read_cell(&cell, value);
	return cell;
}

const char *statement_column_name(sqlite3_stmt *statement, int column)
{
	return allocated((char *)sqlite3_column_name(statement, column));
}

struct cell statement_cell(sqlite3_stmt *statement, int column)
{
	return value_cell(sqlite3_column_value(statement, column));
}

/* The columns of a statement that are written, and room for one row of them. */
struct shown_columns {
	size_t count;
	int *places;
	const char **names;
	struct cell *row;
};

static const struct cell *read_row(sqlite3_stmt *statement, const struct shown_columns *shown)
{
	for (size_t i = 0; i < shown->count; i++)
		read_cell(&shown->row[i], sqlite3_column_value(statement, shown->places[i]));
	return shown->row;
}

/* The statement has had its first step, which gave @status. */
static int write_all_rows(sqlite3_stmt *statement, int status, const struct shown_columns *shown,
			  struct row_writer *writer, struct error *err)
{
	struct row_relay relay;

	for (; status > 0 && !writer->sink->failed; status = sql_step(statement, err)) {
		if (writer->row_count == ROWS_ON_ONE_THREAD && row_relay_start(&relay, writer)) {
			while (status > 0 && row_relay_put(&relay, read_row(statement, shown)))
				status = sql_step(statement, err);
			row_relay_finish(&relay);
			break;
		}
		row_writer_put(writer, read_row(statement, shown));
	}
	return status;
}

int64_t statement_write_rows(sqlite3_stmt *statement, struct sink *sink, struct row_style style,
			     const struct layout *layout, bool hides_private, struct error *err)
{
	/* Step first, so that a query that fails at once prints no header. */
	int status = sql_step(statement, err);
	size_t count = (size_t)sqlite3_column_count(statement);

	if (status < 0 || !count)
		return MIN(status, 0);

	SCOPED(arena_free) struct arena arena = { 0 };
	struct shown_columns shown = { .places = arena_alloc(&arena, count * sizeof(int)),
				       .names = arena_alloc(&arena, count * sizeof(char *)),
				       .row = arena_alloc(&arena, count * sizeof(struct cell)) };
	struct row_writer writer;

	for (int i = 0; i < (int)count; i++) {
		shown.places[shown.count] = i;
		shown.names[shown.count] = statement_column_name(statement, i);
		shown.count += !hides_private || shown.names[shown.count][0] != '_';
	}
	row_writer_start(&writer, sink, style, shown.names, shown.count);
	status = layout && row_writer_lay_out(&writer, layout, err) < 0
			 ? error_prefix(err, "text layout")
			 : write_all_rows(statement, status, &shown, &writer, err);
	row_writer_finish(&writer, status == 0);
	return status < 0 ? -1 : (int64_t)writer.row_count;
}
