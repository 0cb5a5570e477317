#include "store/schema_batch.h"

#include <string.h>

#include "store/schema_load.h"

#define ROW_TEXTS 3

/* This frees @sql. */
static void add_row(struct schema_batch *batch, const char *type, const char *name, char *sql)
{
	const char *texts[ROW_TEXTS] = { type, name, allocated(sql) };

	for (int i = 0; i < ROW_TEXTS; i++)
		buffer_put(&batch->rows, texts[i], strlen(texts[i]) + 1);
	sqlite3_free(sql);
}

void schema_batch_add_view(struct schema_batch *batch, const char *name, const char *condition)
{
	add_row(batch, "view", name,
		sqlite3_mprintf("CREATE VIEW \"%w\" AS SELECT * FROM main.\"%w\" WHERE %s", name,
				name, condition));
}

void schema_batch_add_virtual(struct schema_batch *batch, const char *name, const char *module)
{
	add_row(batch, "table", name,
		sqlite3_mprintf("CREATE VIRTUAL TABLE \"%w\" USING \"%w\"", name, module));
}

/* Gives the earlier setting. */
static int configure(sqlite3 *db, int option, int is_on)
{
	int was_on = 0;

	sqlite3_db_config(db, option, -1, &was_on);
	sqlite3_db_config(db, option, is_on, NULL);
	return was_on;
}

static int insert_rows(const struct buffer *rows, sqlite3 *db, const char *schema,
		       struct error *err)
{
	SCOPED_STATEMENT *insert = sql_prepare(
		db, err, "INSERT INTO \"%w\".sqlite_schema VALUES (?1, ?2, ?2, 0, ?3)", schema);
	const char *at = (const char *)rows->data, *end = at + rows->size;

	while (insert && at < end) {
		for (int i = 1; i <= ROW_TEXTS; i++, at += strlen(at) + 1)
			sqlite3_bind_text(insert, i, at, -1, SQLITE_STATIC);
		if (sql_step_once(insert, err) < 0)
			return -1;
	}
	return insert ? 0 : -1;
}

static int write_rows(struct schema_batch *batch, sqlite3 *db, const char *schema,
		      struct error *err)
{
	SCOPED_STATEMENT *row = sql_prepare(db, err, "PRAGMA \"%w\".schema_version", schema);

	if (sql_step(row, err) < 0)
		return -1;

	long long version = sqlite3_column_int64(row, 0);

	sqlite3_reset(row);
	if (insert_rows(&batch->rows, db, schema, err) < 0)
		return -1;
	return sql_run(db, err,
		       "DELETE FROM \"%w\".sqlite_schema WHERE type = 'view' AND rowid NOT IN "
		       "(SELECT max(rowid) FROM \"%w\".sqlite_schema WHERE type <> 'trigger' "
		       "GROUP BY name COLLATE NOCASE);"
		       "PRAGMA \"%w\".schema_version = %lld",
		       schema, schema, schema, version + 1);
}

int schema_batch_declare(struct schema_batch *batch, sqlite3 *db, const char *schema,
			 struct error *err)
{
	if (!batch->rows.size)
		return 0;

	int was_defensive = configure(db, SQLITE_DBCONFIG_DEFENSIVE, 0);
	int was_writable = configure(db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1);
	int status = write_rows(batch, db, schema, err);

	configure(db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, was_writable);
	configure(db, SQLITE_DBCONFIG_DEFENSIVE, was_defensive);
	/* SQLite sees the new version only in a statement that reads that schema. */
	return status < 0 ? -1 : schema_load(db, schema, err);
}
