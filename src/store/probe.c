#include "store/probe.h"

#include <stdlib.h>

#include "store/functions/functions.h"

/* With all tables empty, only a statement that makes up its own rows takes more steps than this. */
#define MOST_STEPS 100000

/* It serves both as a module's data and as its one table. */
struct probed_table {
	sqlite3_vtab base;
	const struct schema_table *table;
	bool in_part;
	struct probe_listener listener;
};

static int connect_table(sqlite3 *db, void *probed, int count, const char *const *arguments,
			 sqlite3_vtab **table, char **message)
{
	char *sql = sqlite3_mprintf("CREATE TABLE x %s",
				    ((struct probed_table *)probed)->table->definition);
	int status = sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;

	(void)count, (void)arguments, (void)message;
	sqlite3_free(sql);
	*table = probed;
	return status;
}

static int disconnect_table(sqlite3_vtab *table)
{
	(void)table;
	return SQLITE_OK;
}

static int plan_read(sqlite3_vtab *table, sqlite3_index_info *plan)
{
	const struct probed_table *probed = (struct probed_table *)table;

	return probed->listener.on_read(probed->listener.needs, probed->table, plan->colUsed,
					probed->in_part)
		       ? SQLITE_OK
		       : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
	(void)table;
	*cursor = calloc(1, sizeof(**cursor));
	return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
	free(cursor);
	return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *cursor, int plan, const char *plan_text, int count,
		      sqlite3_value **values)
{
	(void)cursor, (void)plan, (void)plan_text, (void)count, (void)values;
	return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
	(void)cursor;
	return true;
}

static int give_up(void *context)
{
	(void)context;
	return true;
}

/* A module with no xCreate is a table by itself, and costs nothing until a statement names it. */
static int add_table(sqlite3 *db, struct probed_table wanted, struct error *err)
{
	static const sqlite3_module module = {
		.xConnect = connect_table,
		.xDisconnect = disconnect_table,
		.xBestIndex = plan_read,
		.xOpen = open_cursor,
		.xClose = close_cursor,
		.xFilter = start_scan,
		.xEof = is_at_end,
	};
	struct probed_table *probed = malloc(sizeof(*probed));
	char name[128];

	if (!probed)
		return error_no_memory(err);
	*probed = wanted;
	sqlite3_snprintf(sizeof(name), name, "%s%s", wanted.in_part ? LOADED_PREFIX : "",
			 wanted.table->name);
	return sqlite3_create_module_v2(db, name, &module, probed, free) ? sql_error(db, err) : 0;
}

sqlite3 *probe_open(struct probe_listener listener, struct error *err)
{
	sqlite3 *db = NULL;
	int status =
		sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)
			? sql_error(db, err)
			: functions_register(db, NULL, err);

	for (const struct schema_table *table = schema_tables; status == 0 && table->name; table++)
		for (int in_part = 0; status == 0 && in_part <= table->is_readable_in_part;
		     in_part++)
			status = add_table(
				db, (struct probed_table){ { 0 }, table, in_part, listener }, err);
	if (status < 0 || schema_declare_views(db, err) < 0) {
		sqlite3_close(db);
		return NULL;
	}
	/* The runner of reports adds this function to its own connection. */
	sqlite3_overload_function(db, "phrase", -1);
	/* No statement may reach a file, and a name in double quotes must be a name. */
	sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
	sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
	sqlite3_progress_handler(db, MOST_STEPS, give_up, NULL);
	return db;
}

const char *probe_statements(sqlite3 *probe, const char *sql)
{
	for (const char *rest; *sql; sql = rest) {
		sqlite3_stmt *statement;

		if (sqlite3_prepare_v2(probe, sql, -1, &statement, &rest) != SQLITE_OK)
			break;
		if (statement && !sqlite3_column_count(statement))
			sqlite3_step(statement);
		if (sqlite3_finalize(statement) != SQLITE_OK)
			break;
	}
	return sql;
}
