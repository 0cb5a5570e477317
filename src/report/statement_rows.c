/* Reads the rows of a statement as cells, and writes them. */
#include "output/row_relay.h"
#include "report/statement.h"

/* A longer result is worth a second thread. */
#define ROWS_ON_ONE_THREAD 4096
#define PUSH_FUNCTION "_push_row"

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

/* The rows of one statement on their way to the writer. */
struct result {
	const struct section *section;
	const struct parameters *parameters;
	size_t count; /* of the columns that are written */
	int *places;
	const char **names;
	struct cell *row; /* room for one */
	bool is_relayed;
	bool has_stopped; /* A write has failed. */
	uint64_t rows_to_skip;
	struct row_relay relay; /* It keeps the members that two threads change well apart. */
	struct row_writer writer;
};

/* Gives the cells to fill before put_row(). */
static inline struct cell *start_row(struct result *result)
{
	struct cell *room = result->is_relayed ? row_relay_room(&result->relay) : result->row;

	result->has_stopped = !room;
	return room ?: result->row;
}

static inline void put_row(struct result *result)
{
	if (result->has_stopped)
		return;
	if (result->is_relayed) {
		row_relay_add(&result->relay);
		return;
	}
	row_writer_put(&result->writer, result->row);
	result->has_stopped = result->writer.sink->failed;
}

/* The statement has had a step, which gave @status. So has it afterwards. */
static int pull_rows(struct result *result, sqlite3_stmt *statement, int status, uint64_t most,
		     struct error *err)
{
	for (; status > 0 && most && !result->has_stopped;
	     status = sql_step(statement, err), most--) {
		struct cell *row = start_row(result);

		for (size_t i = 0; i < result->count; i++)
			read_cell(&row[i], sqlite3_column_value(statement, result->places[i]));
		put_row(result);
	}
	return status;
}

/* It is set while push_rows() runs. As an argument, it would cost time in each row. */
static struct result *pushed_result;

/* This is the step of the aggregate, whose arguments are the row. */
static void push_row(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct result *result = pushed_result;

	if (unlikely(!result || (size_t)count != result->count || result->has_stopped)) {
		sqlite3_result_error(context, PUSH_FUNCTION "() has nowhere to write", -1);
	} else if (unlikely(result->rows_to_skip)) {
		result->rows_to_skip--;
	} else {
		struct cell *row = start_row(result);

		for (size_t i = 0; i < result->count; i++)
			read_cell(&row[i], arguments[i]);
		put_row(result);
	}
}

static void end_push(sqlite3_context *context)
{
	sqlite3_result_null(context);
}

void statement_register(sqlite3 *db)
{
	if (sqlite3_create_function(db, PUSH_FUNCTION, -1, SQLITE_UTF8, NULL, NULL, push_row,
				    end_push) != SQLITE_OK)
		memory_exhausted();
}

/*
 * Runs the query again, inside an aggregate that writes the rows which @statement has not given.
 * That saves the step for each row and a call for each value, which are a quarter of the time. An
 * ORDER BY would make SQLite copy each row, and so cost more than it saves.
 */
static int push_rows(struct result *result, sqlite3_stmt *statement, struct error *err)
{
	sqlite3_str *sql = sqlite3_str_new(NULL);

	sqlite3_str_appendall(sql, "SELECT " PUSH_FUNCTION "(");
	for (size_t i = 0; i < result->count; i++)
		sqlite3_str_appendf(sql, "%s\"%w\"", i ? ", " : "", result->names[i]);
	sqlite3_str_appendf(sql, ") FROM (%.*s)", (int)section_size_before_order(result->section),
			    result->section->sql);

	char *text = allocated(sqlite3_str_finish(sql));
	SCOPED_STATEMENT *pusher = sql_prepare(sqlite3_db_handle(statement), err, "%s", text);

	sqlite3_free(text);
	if (!pusher)
		return -1;
	statement_bind_given(pusher, result->parameters);
	pushed_result = result;
	result->rows_to_skip = ROWS_ON_ONE_THREAD;

	int status = sql_step(pusher, err);

	pushed_result = NULL;
	return result->has_stopped ? 1 : MIN(status, 0);
}

/* The statement has had its first step, which gave @status. Gives 1 if a write has failed. */
static int write_all_rows(struct result *result, sqlite3_stmt *statement, int status,
			  struct error *err)
{
	const struct section *section = result->section;

	result->has_stopped = result->writer.sink->failed;
	status = pull_rows(result, statement, status, ROWS_ON_ONE_THREAD, err);
	if (status <= 0 || result->has_stopped)
		return status;
	result->is_relayed = row_relay_start(&result->relay, &result->writer);
	status = section->is_presorted && section_size_before_order(section)
			 ? push_rows(result, statement, err)
			 : pull_rows(result, statement, status, UINT64_MAX, err);
	if (result->is_relayed)
		row_relay_finish(&result->relay);
	return status;
}

int64_t statement_write_rows(sqlite3_stmt *statement, const struct section *section,
			     const struct parameters *parameters, struct sink *sink,
			     struct row_style style, const struct layout *layout, struct error *err)
{
	/* Step first, so that a query that fails at once prints no header. */
	int status = sql_step(statement, err);
	size_t count = (size_t)sqlite3_column_count(statement);

	if (status < 0 || !count)
		return MIN(status, 0);

	SCOPED(arena_free) struct arena arena = { 0 };
	struct result result = { section, parameters,
				 .places = arena_alloc(&arena, count * sizeof(int)),
				 .names = arena_alloc(&arena, count * sizeof(char *)),
				 .row = arena_alloc(&arena, count * sizeof(struct cell)) };
	struct row_writer *writer = &result.writer;

	for (int i = 0; i < (int)count; i++) {
		result.places[result.count] = i;
		result.names[result.count] = statement_column_name(statement, i);
		result.count += section->is_plain || layout || result.names[result.count][0] != '_';
	}
	row_writer_start(writer, sink, style, result.names, result.count);
	status = layout && row_writer_lay_out(writer, layout, err) < 0
			 ? error_prefix(err, "text layout")
			 : write_all_rows(&result, statement, status, err);
	row_writer_finish(writer, status == 0);
	return status < 0 ? -1 : (int64_t)writer->row_count;
}
