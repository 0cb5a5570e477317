#include "store/schema.h"

const struct schema_table *schema_find_table(const char *name)
{
	for (const struct schema_table *table = schema_tables; table->name; table++)
		if (!sqlite3_stricmp(table->name, name))
			return table;
	return NULL;
}

int schema_create_temporary(sqlite3 *db, const char *name, struct error *err)
{
	return sql_run(db, err, "CREATE TEMP TABLE %s %s", name,
		       schema_find_table(name)->definition);
}

int schema_copy_to_temporary(sqlite3 *db, const char *name, struct error *err)
{
	const struct schema_table *table = schema_find_table(name);
	struct buffer columns = { 0 };

	if (sql_has_table(db, "temp", name))
		return 0;
	/* The user may have added columns to the stored table. */
	for (size_t i = 0; i < table->column_count; i++)
		buffer_printf(&columns, "%s%s", i ? ", " : "", table->columns[i].name);

	int status = schema_create_temporary(db, name, err) < 0
			     ? -1
			     : sql_run(db, err, "INSERT INTO temp.%s SELECT %s FROM main.%s", name,
				       buffer_text(&columns), name);

	buffer_free(&columns);
	return status;
}

sqlite3_stmt *schema_prepare_insert(sqlite3 *db, const struct schema_table *table,
				    struct error *err)
{
	struct buffer marks = { 0 };

	for (size_t i = 1; i < table->column_count; i++)
		buffer_put_text(&marks, ", ?");

	sqlite3_stmt *insert = sql_prepare(db, err, "INSERT INTO temp.%s VALUES (?%s)", table->name,
					   buffer_text(&marks));

	buffer_free(&marks);
	return insert;
}

int schema_declare_views(sqlite3 *db, struct error *err)
{
	for (const struct schema_view *view = schema_views; view->name; view++)
		if (sql_run(db, err, "CREATE TEMP VIEW IF NOT EXISTS %s %s", view->name,
			    view->definition) < 0)
			return -1;
	return 0;
}
