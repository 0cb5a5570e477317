#include "store/schema.h"

#include <string.h>

const struct schema_view all_events_view = { .name = ALL_EVENTS, .version = 3 };

const struct schema_table *schema_find_table(const char *name)
{
	for (const struct schema_table *table = schema_tables; table->name; table++)
		if (!sqlite3_stricmp(table->name, name))
			return table;
	return NULL;
}

const struct schema_view *schema_find_view(const char *name)
{
	for (const struct schema_view *view = schema_views; view->name; view++)
		if (!sqlite3_stricmp(view->name, name))
			return view;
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
	SCOPED(buffer_free) struct buffer columns = { 0 };

	if (sql_has_table(db, "temp", name))
		return 0;
	/* The user may have added columns to the stored table. */
	for (size_t i = 0; i < table->column_count; i++)
		buffer_printf(&columns, "%s%s", i ? ", " : "", table->columns[i].name);
	if (schema_create_temporary(db, name, err) < 0)
		return -1;
	return sql_run(db, err, "INSERT INTO temp.%s SELECT %s FROM main.%s", name,
		       buffer_text(&columns), name);
}

sqlite3_stmt *schema_prepare_insert(sqlite3 *db, const struct schema_table *table,
				    struct error *err)
{
	SCOPED(buffer_free) struct buffer marks = { 0 };

	for (size_t i = 1; i < table->column_count; i++)
		buffer_put_text(&marks, ", ?");
	return sql_prepare(db, err, "INSERT INTO temp.%s VALUES (?%s)", table->name,
			   buffer_text(&marks));
}

int schema_declare_view(sqlite3 *db, const struct schema_view *view, struct error *err)
{
	return sql_run(db, err, "CREATE TEMP VIEW IF NOT EXISTS %s %s", view->name,
		       view->definition);
}

bool schema_stores(sqlite3 *db, const char *name)
{
	struct error ignored;

	return sql_exists(db, &ignored,
			  "SELECT 1 FROM main.sqlite_schema WHERE type IN ('table', 'view') "
			  "AND name = %Q COLLATE NOCASE",
			  name) > 0;
}

bool schema_view_is_users(sqlite3 *db, const struct schema_view *view)
{
	struct error ignored;
	SCOPED_STATEMENT *version = sql_prepare(db, &ignored, "PRAGMA main.user_version");

	return sql_step(version, &ignored) > 0 && sql_integer(version, 0) < view->version &&
	       schema_stores(db, view->name);
}

/* SQLite asks for leave to write to sqlite_schema, and then to create the object. */
static int note_new_name(void *name, int action, const char *object, const char *detail,
			 const char *schema, const char *view)
{
	(void)detail, (void)view;
	if (action == SQLITE_INSERT)
		return SQLITE_OK;
	if (object && !sqlite3_stricmp(schema, "temp"))
		buffer_put_text(name, object);
	return SQLITE_DENY;
}

static bool starts_with(const char *text, const char *word)
{
	return !sqlite3_strnicmp(sql_skip_comments(text), word, (int)strlen(word));
}

/* Of the TEMP objects, only views and seeking tables have no pages. */
static void drop_seeking_table(sqlite3 *db, const char *name)
{
	struct error ignored;

	if (sql_exists(db, &ignored,
		       "SELECT 1 FROM temp.sqlite_schema WHERE type = 'table' AND NOT rootpage "
		       "AND name = %Q COLLATE NOCASE",
		       name) > 0)
		sql_run(db, &ignored, "DROP TABLE temp.\"%w\"", name);
}

static void yield_to_create(sqlite3 *db, const char *statement)
{
	SCOPED(buffer_free) struct buffer buffer = { 0 };
	struct error ignored;

	sqlite3_set_authorizer(db, note_new_name, &buffer);
	sqlite3_finalize(sql_prepare(db, &ignored, "%s", statement));
	sqlite3_set_authorizer(db, NULL, NULL);

	const char *name = buffer_text(&buffer);
	const struct schema_view *view =
		sqlite3_stricmp(name, ALL_EVENTS) ? schema_find_view(name) : &all_events_view;

	if (!sql_can_read(db, name) || !(view ? view->version > 1 : schema_stores(db, name)))
		return;
	drop_seeking_table(db, name);
	sql_run(db, &ignored, "DROP VIEW IF EXISTS temp.\"%w\"", name);
}

/* DROP VIEW refuses a table, so a seeking table that it names turns back into its view. */
static void yield_to_drop(sqlite3 *db, const char *statement)
{
	const char *start = sql_skip_comments(statement);
	SCOPED(scoped_free) char *words = allocated(strndup(start, strcspn(start, ";")));
	struct error ignored;

	for (const struct schema_view *view = schema_views; view->name; view++) {
		if (!sql_mentions(words, view->name) || !sql_has_table(db, "temp", view->name) ||
		    !sql_mentions(words, "VIEW"))
			continue;
		drop_seeking_table(db, view->name);
		sql_run(db, &ignored, "CREATE TEMP VIEW %s %s", view->name, view->definition);
	}
}

void schema_yield_name(sqlite3 *db, const char *statement)
{
	if (starts_with(statement, "CREATE"))
		yield_to_create(db, statement);
	else if (starts_with(statement, "DROP"))
		yield_to_drop(db, statement);
}
