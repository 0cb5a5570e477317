#include "store/export_schema.h"

#include <string.h>

#include "store/schema.h"

sqlite3 *export_schema_open(const char *earlier, struct error *err)
{
	sqlite3 *list = sql_open_memory();

	if (sql_run(list, err, "%s", earlier) == 0 &&
	    sql_run(list, err,
		    "CREATE TEMP TABLE columns (owner, name COLLATE NOCASE, type, "
		    "UNIQUE (owner, name));"
		    "INSERT INTO columns SELECT t.name, c.name, c.type FROM sqlite_schema AS t, "
		    "pragma_table_info(t.name, 'main') AS c WHERE c.name <> 'trace'") == 0)
		return list;
	sqlite3_close(list);
	return NULL;
}

/* Gives NULL for a column that has no type of its own and is not in a declared view. */
static const char *declared_type(const char *table, sqlite3_stmt *rows, int column)
{
	const char *type = sqlite3_column_decltype(rows, column);

	if (type && !sqlite3_strlike("%INT%", type, 0))
		return INTEGER_TYPE;
	if (type && !sqlite3_stricmp(type, "TEXT"))
		return TEXT_TYPE;
	for (const struct schema_view *view = schema_views; view->name; view++)
		if (!strcmp(view->name, table))
			return view->text_columns && sql_mentions(view->text_columns,
								  sqlite3_column_name(rows, column))
				       ? TEXT_TYPE
				       : INTEGER_TYPE;
	return NULL;
}

const char *export_column_name(const char *name, bool is_partitioned)
{
	return is_partitioned && !sqlite3_stricmp(name, "trace") ? "trace_" : name;
}

int export_schema_declare(sqlite3 *list, const char *table, const char *name, const char *type,
			  struct error *err)
{
	return sql_run(list, err,
		       "INSERT INTO columns VALUES (%Q, %Q, %Q) ON CONFLICT (owner, name) "
		       "DO UPDATE SET type = max(type, excluded.type)",
		       table, name, type);
}

static int add_column(sqlite3 *list, const char *table, sqlite3_stmt *rows, int column,
		      bool is_partitioned, struct error *err)
{
	const char *name = sqlite3_column_name(rows, column);
	const char *type = declared_type(table, rows, column);
	SCOPED_STATEMENT *widest = NULL;

	/* Only the values can tell of meta.value, pointers to text, and a user's own columns. */
	if (!type) {
		widest = sql_prepare(
			sqlite3_db_handle(rows), err,
			"SELECT coalesce(max(CASE typeof(\"%w\") WHEN 'integer' THEN %Q "
			"WHEN 'real' THEN %Q WHEN 'null' THEN NULL ELSE %Q END), %Q) FROM \"%w\"",
			name, INTEGER_TYPE, REAL_TYPE, TEXT_TYPE, TEXT_TYPE, table);
		if (sql_step(widest, err) < 0)
			return -1;
		type = sql_text(widest, 0);
	}
	return export_schema_declare(list, table, export_column_name(name, is_partitioned), type,
				     err);
}

int export_schema_add(sqlite3 *list, const char *table, sqlite3_stmt *rows, bool is_partitioned,
		      struct error *err)
{
	for (int column = 0; column < sqlite3_column_count(rows); column++)
		if (add_column(list, table, rows, column, is_partitioned, err) < 0)
			return -1;
	return 0;
}

int export_schema_merge(sqlite3 *list, sqlite3 *other, struct error *err)
{
	SCOPED_STATEMENT *columns = sql_prepare(other, err, "SELECT * FROM columns ORDER BY rowid");
	int status;

	while ((status = sql_step(columns, err)) > 0)
		if (export_schema_declare(list, sql_text(columns, 0), sql_text(columns, 1),
					  sql_text(columns, 2), err) < 0)
			return -1;
	return status;
}

sqlite3_stmt *export_schema_tables(sqlite3 *list, struct error *err)
{
	return sql_prepare(list, err, "SELECT DISTINCT owner FROM columns ORDER BY owner");
}

sqlite3_stmt *export_schema_columns(sqlite3 *list, const char *table, struct error *err)
{
	return sql_prepare(list, err,
			   "SELECT name, type FROM columns WHERE owner = %Q ORDER BY rowid", table);
}

int export_schema_put(sqlite3 *list, bool is_partitioned, struct buffer *text, struct error *err)
{
	SCOPED_STATEMENT *tables = sql_prepare(
		list, err,
		"SELECT DISTINCT printf('CREATE TABLE \"%%w\" (%%s', owner, "
		"group_concat(printf('\n  \"%%w\" %%s', name, type)) OVER (PARTITION BY owner "
		"ORDER BY rowid ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)) "
		"FROM columns ORDER BY owner");
	int status;

	buffer_put_text(text,
			"-- Written by kwork-analyze export. Times are nanoseconds, an empty field "
			"is NULL,\n"
			"-- and addresses keep their bit pattern, so the kernel's are negative.\n");
	if (is_partitioned)
		buffer_put_text(text, ALIGNED_REMARK);
	while ((status = sql_step(tables, err)) > 0)
		buffer_printf(text, "\n%s%s\n);\n", sql_text(tables, 0),
			      is_partitioned ? ",\n  trace " TEXT_TYPE : "");
	return status;
}
