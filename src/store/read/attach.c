#include "store/read/attach.h"

#include "store/seek/seek.h"

/*
 * SQLite looks for a bare name in every schema. If only the second trace had some event, a query
 * that is meant for the first would read the second's. So such a name gets a view that fails.
 */
static int guard_bare_names(sqlite3 *db, const char *schema, struct error *err)
{
	SCOPED_STATEMENT *names = sql_prepare(
		db, err,
		"SELECT name FROM \"%w\".sqlite_schema WHERE name COLLATE NOCASE NOT IN "
		"(SELECT name FROM main.sqlite_schema UNION SELECT name FROM temp.sqlite_schema)",
		schema);
	SCOPED(schema_batch_free) struct schema_batch batch = { 0 };
	int status;

	while ((status = sql_step(names, err)) > 0)
		schema_batch_add_view(&batch, sql_text(names, 0), "1");
	return status < 0 ? -1 : schema_batch_declare(&batch, db, "temp", err);
}

int attach_mirror(sqlite3 *db, const char *schema, sqlite3 *source, struct error *err)
{
	/* No statement of the user's may attach a file. */
	int limit = sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, MOST_ATTACHED);
	int status = sql_run(db, err, "ATTACH 'file:%q?mode=memory' AS \"%w\"", schema, schema);

	sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, limit);
	if (status < 0 || seek_mirror(db, schema, source, err) < 0)
		return -1;
	return guard_bare_names(db, schema, err);
}
