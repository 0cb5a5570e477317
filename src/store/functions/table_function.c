#include "store/functions/table_function.h"

#include <stdlib.h>

struct function_table {
	sqlite3_vtab base;
	sqlite3 *db;
	const struct table_function *function;
};

static struct function_table *table_of(const struct table_call *call)
{
	return (struct function_table *)call->cursor.pVtab;
}

void table_call_fail(struct table_call *call, int status, const char *message)
{
	sqlite3_vtab *table = call->cursor.pVtab;

	call->status = status;
	sqlite3_free(table->zErrMsg);
	table->zErrMsg = sqlite3_mprintf("%s", message);
}

static void note_failure(struct table_call *call, int status)
{
	table_call_fail(call, status, sqlite3_errmsg(table_of(call)->db));
}

sqlite3_stmt *table_query(struct table_call *call, const char *sql, const int64_t *parameters)
{
	sqlite3_stmt *query = map_get(&call->statements, (uintptr_t)sql);

	if (!query) {
		int status = sqlite3_prepare_v2(table_of(call)->db, sql, -1, &query, NULL);

		if (status != SQLITE_OK) {
			note_failure(call, status);
			return NULL;
		}
		map_put(&call->statements, (uintptr_t)sql, query);
	}
	sqlite3_reset(query);
	for (int i = 0; parameters && i < sqlite3_bind_parameter_count(query); i++)
		sql_bind_integer(query, i + 1, parameters[i]);
	return query;
}

bool table_next(struct table_call *call, sqlite3_stmt *query, void *row)
{
	int status = call->status == SQLITE_OK ? sqlite3_step(query) : SQLITE_DONE;

	for (int i = 0; status == SQLITE_ROW && i < sqlite3_column_count(query); i++)
		((int64_t *)row)[i] = sql_integer(query, i);
	if (status != SQLITE_ROW && status != SQLITE_DONE)
		note_failure(call, status);
	return status == SQLITE_ROW;
}

struct fact_scan *table_scan(struct table_call *call, const char *table, int64_t from, int64_t to)
{
	struct fact_scan **scan = &call->scans[schema_find_table(table)->fact_kind];
	struct error err;

	if (!*scan && !(*scan = fact_scan_open(table_of(call)->db, table, &err)))
		table_call_fail(call, SQLITE_ERROR, err.message);
	else
		fact_scan_start(*scan, from, to);
	return *scan;
}

bool table_next_fact(struct table_call *call, struct fact_scan *scan, void *fact)
{
	struct error err;
	int status = call->status == SQLITE_OK ? fact_scan_next(scan, fact, &err) : 0;

	if (status < 0)
		table_call_fail(call, SQLITE_ERROR, err.message);
	return status > 0;
}

static int connect_table(sqlite3 *db, void *data, int count, const char *const *words,
			 sqlite3_vtab **result, char **message)
{
	const struct table_function *function = data;
	char *schema = allocated(sqlite3_mprintf("CREATE TABLE x %s", function->columns));
	int status = sqlite3_declare_vtab(db, schema);

	(void)count, (void)words, (void)message;
	sqlite3_free(schema);
	if (status == SQLITE_OK) {
		struct function_table *table = allocate(1, sizeof(*table));

		*table = (struct function_table){ .db = db, .function = function };
		*result = &table->base;
	}
	return status;
}

static int disconnect_table(sqlite3_vtab *table)
{
	free(table);
	return SQLITE_OK;
}

/* Gives the constraint that is the argument, a usable one if there is any; or -1. */
static int find_argument(const sqlite3_index_info *plan, int column)
{
	int found = -1;

	for (int i = 0; i < plan->nConstraint; i++)
		if (plan->aConstraint[i].iColumn == column &&
		    plan->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_EQ &&
		    (found < 0 || !plan->aConstraint[found].usable))
			found = i;
	return found;
}

/*
 * SQLite offers arguments as constraints on the hidden columns. A plan must supply all that were
 * written. Bit N of the plan's number says that argument N was.
 */
static int accept_plan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
	const struct table_function *function = ((struct function_table *)table)->function;
	int first_column = (int)(function->row_size / sizeof(int64_t)), given = 0;

	if (function->on_plan)
		function->on_plan(function, plan->colUsed);
	for (int argument = 0; argument < function->argument_count; argument++) {
		int at = find_argument(plan, first_column + argument);

		if (at < 0 && argument >= function->argument_count - function->optional_count)
			continue;
		if (at < 0 || !plan->aConstraint[at].usable)
			return SQLITE_CONSTRAINT;
		plan->idxNum |= 1 << argument;
		plan->aConstraintUsage[at].argvIndex = ++given;
		plan->aConstraintUsage[at].omit = true;
	}
	plan->estimatedCost = 1;
	return SQLITE_OK;
}

static int open_call(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
	(void)table;
	*cursor = allocate(1, sizeof(struct table_call));
	return SQLITE_OK;
}

static void drop_unfinished(struct table_call *call)
{
	const struct table_function *function = table_of(call)->function;

	if (call->unfinished && function->release)
		function->release(call->unfinished);
	call->unfinished = NULL;
}

static int close_call(sqlite3_vtab_cursor *cursor)
{
	struct table_call *call = (struct table_call *)cursor;

	FOR_EACH_ENTRY(statement, &call->statements)
		sqlite3_finalize(statement->value);
	for (size_t i = 0; i < FACT_KINDS; i++)
		fact_scan_close(call->scans[i]);
	map_free(&call->statements);
	map_free(&call->memo);
	arena_free(&call->arena);
	buffer_free(&call->kept);
	drop_unfinished(call);
	buffer_free(&call->rows);
	free(call);
	return SQLITE_OK;
}

static int find_rows(sqlite3_vtab_cursor *cursor, int plan, const char *plan_text, int count,
		     sqlite3_value **given)
{
	struct table_call *call = (struct table_call *)cursor;
	const struct table_function *function = table_of(call)->function;
	sqlite3_value *arguments[MOST_TABLE_ARGUMENTS];

	(void)plan_text, (void)count;
	for (int i = 0; i < function->argument_count; i++) {
		arguments[i] = plan >> i & 1 ? *given++ : NULL;
		call->arguments[i] =
			arguments[i] && sqlite3_value_type(arguments[i]) == SQLITE_INTEGER
				? sqlite3_value_int64(arguments[i])
				: NO_VALUE;
	}
	call->row = call->rows.size = 0;
	call->rowid = 0;
	drop_unfinished(call);
	if (function->call)
		function->call(call, arguments);
	return call->status;
}

static int is_past_rows(sqlite3_vtab_cursor *cursor)
{
	const struct table_call *call = (struct table_call *)cursor;

	return call->row * table_of(call)->function->row_size >= call->rows.size;
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
	struct table_call *call = (struct table_call *)cursor;

	call->row++;
	call->rowid++;
	if (call->unfinished && is_past_rows(cursor)) {
		call->row = call->rows.size = 0;
		table_of(call)->function->resume(call);
	}
	return call->status;
}

static int give_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
	const struct table_call *call = (struct table_call *)cursor;
	size_t width = table_of(call)->function->row_size / sizeof(int64_t);
	const int64_t *row = (const int64_t *)call->rows.data + call->row * width;
	int64_t value =
		(size_t)column < width ? row[column] : call->arguments[(size_t)column - width];

	if (value != NO_VALUE)
		sqlite3_result_int64(context, value);
	return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
	*rowid = ((struct table_call *)cursor)->rowid;
	return SQLITE_OK;
}

void table_function_register(sqlite3 *db, const struct table_function *function)
{
	static const sqlite3_module module = {
		.xConnect = connect_table,
		.xDisconnect = disconnect_table,
		.xBestIndex = accept_plan,
		.xOpen = open_call,
		.xClose = close_call,
		.xFilter = find_rows,
		.xNext = next_row,
		.xEof = is_past_rows,
		.xColumn = give_column,
		.xRowid = give_rowid,
	};

	if (sqlite3_create_module(db, function->name, &module, (void *)function))
		memory_exhausted();
}
