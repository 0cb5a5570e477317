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

int schema_declare_views(sqlite3 *db, struct error *err)
{
	for (const struct schema_view *view = schema_views; view->name; view++)
		if (sql_run(db, err, "CREATE TEMP VIEW IF NOT EXISTS %s %s", view->name,
			    view->definition) < 0)
			return -1;
	return 0;
}
