/*
 * The loadable extension, kwork.so. It gives sqlite3, Python and other hosts our functions, and
 * seeking tables for the database that is open. All that it creates is TEMP, so the file stays as
 * it is. The rest of its code is the analyzer's, compiled again to call the host's SQLite.
 */
#define KWORK_EXTENSION 1 /* as the build has it for every file of the extension */

#include <string.h>

#include "store/functions/functions.h"
#include "store/schema.h"
#include "store/seek/seek.h"

SQLITE_EXTENSION_INIT1

#define OLDEST_SQLITE 3037000

/* The host finds this by the name of the file. */
__attribute__((visibility("default"))) int sqlite3_kwork_init(sqlite3 *db, char **message,
							      const sqlite3_api_routines *api);

static bool is_temporary(sqlite3 *db, const char *name)
{
	struct error ignored;

	return sql_exists(db, &ignored,
			  "SELECT 1 FROM temp.sqlite_schema WHERE name = %Q COLLATE NOCASE",
			  name) > 0;
}

/* Where an older file lacks what a view reads today, its own view stays in use. */
static int declare_view(sqlite3 *db, const struct schema_view *view, struct error *err)
{
	struct error ignored;

	if (!(view->seeking.query || view->parts) || !schema_stores(db, view->name) ||
	    schema_view_is_users(db, view) || is_temporary(db, view->name))
		return 0;

	SCOPED_STATEMENT *trial = sql_prepare(db, &ignored, "%s", strchr(view->definition, '\n'));

	return trial ? seek_create(db, "temp", view->name, err) : 0;
}

static int declare_events(sqlite3 *db, struct error *err)
{
	SCOPED_STATEMENT *names = sql_prepare(db, err, SEEKABLE_EVENT_NAMES);
	SCOPED(schema_batch_free) struct schema_batch batch = { 0 };
	int status;

	while ((status = sql_step(names, err)) > 0)
		if (!is_temporary(db, sql_text(names, 0)))
			seek_add_to_batch(&batch, "temp", sql_text(names, 0));
	if (status < 0 || schema_batch_declare(&batch, db, "temp", err) < 0)
		return -1;
	if (schema_view_is_users(db, &all_events_view) || is_temporary(db, ALL_EVENTS))
		return 0;
	return seek_create(db, "temp", ALL_EVENTS, err);
}

/* Any other database, and one that has been through this before, is left alone. */
static int declare_tables(sqlite3 *db, struct error *err)
{
	int is_ours = sql_exists(db, err,
				 "SELECT 1 FROM pragma_application_id, pragma_user_version WHERE "
				 "application_id = %d AND user_version <= %d",
				 SCHEMA_APPLICATION_ID, schema_version);

	if (is_ours <= 0 || is_temporary(db, "selection"))
		return MIN(is_ours, 0);
	seek_register(db, "temp", (struct row_source){ .db = db });
	if (seek_declare_selection(db, &SELECT_EVERYTHING, err) < 0 ||
	    sql_run(db, err, "CREATE TEMP VIEW " LOADED_PREFIX "blocks AS SELECT * FROM blocks") <
		    0)
		return -1;
	for (const struct schema_view *view = schema_views; view->name; view++)
		if (declare_view(db, view, err) < 0)
			return -1;
	return declare_events(db, err);
}

int sqlite3_kwork_init(sqlite3 *db, char **message, const sqlite3_api_routines *api)
{
	struct error err = { 0 };

	SQLITE_EXTENSION_INIT2(api)
	if (sqlite3_libversion_number() < OLDEST_SQLITE) {
		*message = sqlite3_mprintf("kwork needs SQLite 3.37 or later, and this is %s",
					   sqlite3_libversion());
		return SQLITE_ERROR;
	}
	functions_register(db, NULL);
	if (declare_tables(db, &err) == 0)
		return SQLITE_OK;
	*message = sqlite3_mprintf("kwork: %s", err.message);
	return SQLITE_ERROR;
}
