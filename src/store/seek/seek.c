#include "store/seek/seek.h"

#include <stdlib.h>

#include "store/seek/merge.h"
#include "store/seek/request.h"

/* Each schema has a module of its own, which knows its source. */
#define MODULE_PREFIX "kwork_seek_"

struct seeking_table {
	sqlite3_vtab base;
	struct relation relation;
	struct seeking_cursor *unused; /* the newest cursor, until its first probe */
};

struct seeking_cursor {
	sqlite3_vtab_cursor base;
	/* Each branch of an OR may have a request of its own. */
	ARRAY(struct merged_search *) searches;
	struct merged_search *current;
	bool has_row;
};

static struct seeking_table *table_of(const sqlite3_vtab_cursor *cursor)
{
	return (struct seeking_table *)cursor->pVtab;
}

static int disconnect_table(sqlite3_vtab *table)
{
	relation_free(&((struct seeking_table *)table)->relation);
	free(table);
	return SQLITE_OK;
}

/* @words are the names of the module, the schema and the table. */
static int connect_table(sqlite3 *db, void *source, int count, const char *const *words,
			 sqlite3_vtab **result, char **message)
{
	struct seeking_table *table = allocate(1, sizeof(*table));
	SCOPED(buffer_free) struct buffer declaration = { 0 };
	struct error err = { 0 };

	(void)count;
	if (relation_find(&table->relation, *(struct row_source *)source, words[2], &err) == 0) {
		relation_put_declaration(&table->relation, &declaration);
		if (sqlite3_declare_vtab(db, buffer_text(&declaration)) == SQLITE_OK) {
			*result = &table->base;
			return SQLITE_OK;
		}
		error_format(&err, "%s", sqlite3_errmsg(db));
	}
	*message = sqlite3_mprintf("%s", err.message);
	disconnect_table(&table->base);
	return SQLITE_ERROR;
}

/* If this were connect_table() itself, the module's name would be a table too. */
static int create_table(sqlite3 *db, void *source, int count, const char *const *words,
			sqlite3_vtab **result, char **message)
{
	return connect_table(db, source, count, words, result, message);
}

static int choose_request(sqlite3_vtab *table, sqlite3_index_info *choice)
{
	request_choose(&((struct seeking_table *)table)->relation, choice);
	return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
	struct seeking_cursor *cursor = allocate(1, sizeof(*cursor));

	((struct seeking_table *)table)->unused = cursor;
	*result = &cursor->base;
	return SQLITE_OK;
}

/*
 * For each run of a correlated subquery, SQLite may open a new cursor and then close the old one.
 * The new one inherits the searches, or no index would outlast a single probe.
 */
static int close_cursor(sqlite3_vtab_cursor *base)
{
	struct seeking_cursor *cursor = (struct seeking_cursor *)base;
	struct seeking_cursor *heir = table_of(base)->unused;

	table_of(base)->unused = NULL;
	if (heir && heir != cursor) {
		heir->searches = cursor->searches;
	} else {
		for (size_t i = 0; i < cursor->searches.count; i++)
			merge_close(cursor->searches.items[i]);
		free(cursor->searches.items);
	}
	free(cursor);
	return SQLITE_OK;
}

/* @status is that of a search. A damaged file must still be reported as one. */
static int settle(struct seeking_cursor *cursor, int status, const struct error *err)
{
	cursor->has_row = status > 0;
	if (status >= 0)
		return SQLITE_OK;

	struct seeking_table *table = table_of(&cursor->base);

	sqlite3_free(table->base.zErrMsg);
	table->base.zErrMsg = sqlite3_mprintf("%s", err->message);
	for (const int *code = (const int[]){ SQLITE_CORRUPT, SQLITE_INTERRUPT, 0 }; *code; code++)
		if (!sqlite3_stricmp(err->message, sqlite3_errstr(*code)))
			return *code;
	return SQLITE_ERROR;
}

static struct merged_search *search_for(struct seeking_cursor *cursor, const char *request,
					struct error *err)
{
	for (size_t i = 0; i < cursor->searches.count; i++)
		if (merge_serves(cursor->searches.items[i], request))
			return cursor->searches.items[i];

	struct merged_search *search = merge_open(&table_of(&cursor->base)->relation, request, err);

	if (search)
		*array_push(&cursor->searches) = search;
	return search;
}

static int probe(sqlite3_vtab_cursor *base, int number, const char *request, int count,
		 sqlite3_value **values)
{
	struct seeking_cursor *cursor = (struct seeking_cursor *)base;
	struct error err;

	(void)number, (void)count;
	table_of(base)->unused = NULL;
	cursor->current = search_for(cursor, request, &err);
	return settle(cursor, cursor->current ? merge_probe(cursor->current, values, &err) : -1,
		      &err);
}

static int next_row(sqlite3_vtab_cursor *base)
{
	struct seeking_cursor *cursor = (struct seeking_cursor *)base;
	struct error err;

	return settle(cursor, merge_next(cursor->current, &err), &err);
}

static int is_past_rows(sqlite3_vtab_cursor *cursor)
{
	return !((struct seeking_cursor *)cursor)->has_row;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
	struct seeking_cursor *cursor = (struct seeking_cursor *)base;
	struct error err;

	if (cursor->has_row &&
	    merge_give(cursor->current, relation_column_at(&table_of(base)->relation, column),
		       context, &err) < 0)
		return settle(cursor, -1, &err);
	return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
	const struct seeking_cursor *cursor = (struct seeking_cursor *)base;

	*rowid = cursor->has_row ? merge_rowid(cursor->current) : 0;
	return SQLITE_OK;
}

void seek_register(sqlite3 *db, const char *schema, struct row_source source)
{
	static const sqlite3_module module = {
		.xCreate = create_table,
		.xConnect = connect_table,
		.xDestroy = disconnect_table,
		.xDisconnect = disconnect_table,
		.xBestIndex = choose_request,
		.xOpen = open_cursor,
		.xClose = close_cursor,
		.xFilter = probe,
		.xNext = next_row,
		.xEof = is_past_rows,
		.xColumn = give_column,
		.xRowid = give_rowid,
	};
	SCOPED(buffer_free) struct buffer name = { 0 };
	struct row_source *kept = allocate(1, sizeof(*kept));

	*kept = source;
	buffer_printf(&name, MODULE_PREFIX "%s", schema);
	if (sqlite3_create_module_v2(db, buffer_text(&name), &module, kept, free))
		memory_exhausted();
}

int seek_create(sqlite3 *db, const char *schema, const char *name, struct error *err)
{
	return sql_run(db, err,
		       "DROP VIEW IF EXISTS \"%w\".\"%w\";"
		       "CREATE VIRTUAL TABLE \"%w\".\"%w\" USING \"" MODULE_PREFIX "%w\"",
		       schema, name, schema, name, schema);
}

void seek_add_to_batch(struct schema_batch *batch, const char *schema, const char *name)
{
	SCOPED(buffer_free) struct buffer module = { 0 };

	buffer_printf(&module, MODULE_PREFIX "%s", schema);
	schema_batch_add_virtual(batch, name, buffer_text(&module));
}

int seek_mirror(sqlite3 *db, const char *schema, sqlite3 *source, struct error *err)
{
	SCOPED_STATEMENT *names = sql_prepare(
		source, err,
		"SELECT DISTINCT name COLLATE NOCASE FROM (SELECT * FROM temp.sqlite_schema UNION "
		"ALL SELECT * FROM main.sqlite_schema) "
		"WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY 1");
	SCOPED(schema_batch_free) struct schema_batch batch = { 0 };
	int status;

	seek_register(db, schema, (struct row_source){ .db = source });
	while ((status = sql_step(names, err)) > 0)
		if (sql_can_read(source, sql_text(names, 0)))
			seek_add_to_batch(&batch, schema, sql_text(names, 0));
	return status < 0 ? -1 : schema_batch_declare(&batch, db, schema, err);
}

/*
 * A view with no FROM would be read anew for every row that is compared with it. This one has a
 * FROM, which is sure to give one row, so SQLite merges its numbers into the query as constants.
 */
int seek_declare_selection(sqlite3 *db, const struct selection *selection, struct error *err)
{
	SCOPED(buffer_free) struct buffer cpus = { 0 };

	for (int cpu = 0; selection->cpus && cpu <= selection->cpus->highest; cpu++)
		if (cpu_list_has(selection->cpus, cpu))
			buffer_printf(&cpus, ", %d", cpu);
	return sql_run(
		db, err,
		"CREATE TEMP TABLE _one_row AS SELECT 1;"
		"CREATE TEMP VIEW selection AS SELECT %lld AS from_ns, %lld AS to_ns, "
		"%d AS all_cpus FROM _one_row WHERE rowid = 1;"
		"CREATE TEMP VIEW selected_cpus AS SELECT cpu FROM cpus WHERE %d OR cpu IN (-1%s)",
		(long long)selection->from, (long long)selection->to, !selection->cpus,
		!selection->cpus, buffer_text(&cpus));
}
