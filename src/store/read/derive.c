#include "store/read/derive.h"

#include <stdlib.h>

#include "base/files/file.h"
#include "model/sources.h"
#include "store/read/events/stored_events.h"
#include "store/read/fd_vfs.h"

#define SOURCE_KEY "class, num, coalesce(address, name)"
#define IS_OF_PAIR "(class = '" PAIR_CLASS "')"

struct copying {
	struct file file; /* the loader's output, which `from` reads */
	sqlite3 *from, *to;
	id_map tasks, sources, stacks;
	bool has_pairs; /* --pair is given, and replaces the pairs of the import */
};

/*
 * Runs @put once for each row of @get, whose columns are its parameters. If @ids is given, the
 * first column is an id of the replay, and @put's result is its id in the database.
 */
static int for_each_row(const struct copying *copying, const char *get, const char *put,
			id_map *ids, struct error *err)
{
	SCOPED_STATEMENT *rows = sql_prepare(copying->from, err, "%s", get);
	SCOPED_STATEMENT *action = rows ? sql_prepare(copying->to, err, "%s", put) : NULL;
	int status = action ? 1 : -1;

	while (status >= 0 && (status = sql_step(rows, err)) > 0) {
		size_t id = (size_t)sqlite3_column_int64(rows, 0);

		sql_bind_row(action, rows);
		status = sql_step(action, err);
		if (status > 0 && ids) {
			array_extend_to(ids, id + 1);
			if (!ids->items[id])
				ids->items[id] = sqlite3_column_int64(action, 0);
		}
		sqlite3_reset(action);
	}
	return status;
}

/* A source that the import did not have is added. The fixed ones are alike, and keep their ids. */
static int match_sources(struct copying *copying, struct error *err)
{
	if (schema_copy_to_temporary(copying->to, "sources", err) < 0 ||
	    (copying->has_pairs &&
	     sql_run(copying->to, err, "DELETE FROM temp.sources WHERE " IS_OF_PAIR) < 0) ||
	    sql_run(copying->to, err,
		    "CREATE INDEX IF NOT EXISTS temp._sources_by_key ON sources (" SOURCE_KEY
		    ")") < 0 ||
	    for_each_row(
		    copying, "SELECT * FROM sources WHERE NOT " IS_OF_PAIR,
		    "INSERT INTO temp.sources SELECT NULL, ?2, coalesce(ksym(?5), ?3), ?4, ?5, ?6, "
		    "iif(?5 IS NULL, ?7, replace(?7, ?3, ksym(?5))), ?8 WHERE NOT EXISTS "
		    "(SELECT 1 FROM temp.sources WHERE (" SOURCE_KEY
		    ") IS (?2, ?4, coalesce(?5, ?3)))",
		    NULL, err) < 0 ||
	    for_each_row(copying, "SELECT * FROM sources WHERE " IS_OF_PAIR,
			 "INSERT INTO temp.sources VALUES (?, ?, ?, ?, ?, ?, ?, ?)", NULL, err) < 0)
		return -1;
	return for_each_row(copying, "SELECT id, " SOURCE_KEY " FROM sources WHERE NOT " IS_OF_PAIR,
			    "SELECT id FROM temp.sources WHERE (" SOURCE_KEY ") IS (?2, ?3, ?4) "
			    "ORDER BY id <> ?1, id",
			    &copying->sources, err);
}

/* A task in which no event happened is known only by its tid, and by when it was born. */
static int match_ids(struct copying *copying, struct error *err)
{
	if (sql_run(copying->to, err,
		    "CREATE TEMP TABLE IF NOT EXISTS _lives AS "
		    "SELECT id, tid, fork_ns FROM main.tasks;"
		    "CREATE INDEX IF NOT EXISTS temp._lives_by_tid ON _lives (tid)") < 0 ||
	    for_each_row(copying, "SELECT id, tid, fork_ns FROM tasks",
			 "SELECT id FROM _lives WHERE tid = ?2 ORDER BY fork_ns IS NOT ?3, id",
			 &copying->tasks, err) < 0 ||
	    for_each_row(copying, "SELECT id, address FROM stacks", "SELECT ?2", &copying->stacks,
			 err) < 0 ||
	    schema_copy_to_temporary(copying->to, "classes", err) < 0 ||
	    for_each_row(copying, "SELECT * FROM classes",
			 "INSERT INTO temp.classes SELECT ?1, ?2, ?3, ?4, ?5 "
			 "WHERE ?1 NOT IN (SELECT name FROM temp.classes)",
			 NULL, err) < 0)
		return -1;
	return match_sources(copying, err);
}

/* Gives NULL if the column holds no ids. The key of a total holds those of its facts. */
static const id_map *ids_of(const struct copying *copying, const struct schema_table *table,
			    const struct schema_column *column)
{
	const char *target = column->references ? column->references : "";

	if (!strcmp(target, "tasks") || (table->sum && !strcmp(column->name, "task")))
		return &copying->tasks;
	if (!strcmp(target, "sources") || (table->sum && !strcmp(column->name, "source")))
		return &copying->sources;
	return !strcmp(target, "stacks") ? &copying->stacks : NULL;
}

static int copy_rows(const struct copying *copying, const struct schema_table *table,
		     struct error *err)
{
	SCOPED_STATEMENT *rows = sql_prepare(copying->from, err, "SELECT * FROM %s", table->name);
	SCOPED_STATEMENT *insert = rows ? schema_prepare_insert(copying->to, table, err) : NULL;
	int status = insert ? 0 : -1;

	while (status == 0 && (status = sql_step(rows, err)) > 0) {
		for (int i = 0; i < (int)table->column_count; i++) {
			const id_map *ids = ids_of(copying, table, &table->columns[i]);
			uint64_t id = ids ? (uint64_t)sql_integer(rows, i) : 0;

			if (!ids || (ids == &copying->sources && id >= FIRST_PAIR_SOURCE))
				sqlite3_bind_value(insert, i + 1, sqlite3_column_value(rows, i));
			else
				sql_bind_integer(insert, i + 1,
						 id < ids->count && ids->items[id] ? ids->items[id]
										   : NO_VALUE);
		}
		status = sql_step_once(insert, err);
	}
	return status;
}

static bool is_span_table(const struct schema_table *table)
{
	const struct schema_table *facts = table->summed ? table->summed : table;

	return facts->is_facts && facts->fact_kind == FACT_SPAN;
}

/* The stored spans will not do if options add to them, or bear on their names. */
static bool changes_spans(const struct database *database, const struct load_options *options)
{
	struct error ignored;

	return options->added_class || options->arch ||
	       (symbol_options_given(&options->symbols) &&
		sql_exists(database->db, &ignored,
			   "SELECT 1 FROM main.sources WHERE class = 'lock'") > 0);
}

bool derive_is_missing(const struct database *database, const struct load_options *options,
		       const struct schema_table *table)
{
	return table->version > database->version ||
	       (is_span_table(table) && changes_spans(database, options));
}

/* Loads the tables of @wanted into copying->file, and opens that. */
static int replay(struct copying *copying, const struct input *input, struct load_options options,
		  struct needs *wanted, bool only_spans, struct error *err)
{
	struct stored_events events = { stored_events_source, copying->to, only_spans,
					&copying->tasks };

	copying->has_pairs = options.added_class;
	options.source = &events.source;
	options.symbols = (struct symbol_options){ 0 };
	options.on_progress = NULL;
	if (file_open_temporary(&copying->file, err) < 0 ||
	    load_trace(input, &options, wanted, copying->file.fd, "temporary file", err) < 0)
		return -1;
	if (fd_vfs_open(copying->file.fd, &copying->from) != SQLITE_OK)
		return sql_error(copying->from, err);
	return match_ids(copying, err);
}

static void copying_free(struct copying *copying)
{
	sqlite3_close(copying->from);
	file_close(&copying->file);
	free(copying->tasks.items);
	free(copying->sources.items);
	free(copying->stacks.items);
}

/* Needing everything, as the prompt does, is no reason to replay events for unshown storage. */
static bool is_idle_storage(const struct needs *needs, const struct schema_table *table)
{
	if (!needs->everything || table->name[0] != '_' || needs_names(needs, table->name))
		return false;
	for (const struct schema_view *view = schema_views; view->name; view++)
		if (sql_mentions(view->definition, (table->summed ? table->summed : table)->name))
			return false;
	return true;
}

int derive_tables(const struct database *database, const struct input *input,
		  const struct load_options *options, const struct needs *needs,
		  derive_test derives, struct error *err)
{
	SCOPED(copying_free) struct copying copying = { .file.fd = -1, .to = database->db };
	SCOPED(needs_free) struct needs wanted = { 0 };
	const struct schema_table *table;
	bool only_spans = true;

	for (table = schema_tables; table->name; table++) {
		if (!derives(database, options, table) || is_idle_storage(needs, table))
			continue;
		if (schema_create_temporary(database->db, table->name, err) < 0)
			return -1;
		if (needs_table(needs, table->name) && !table->is_only_in_summaries) {
			needs_add(&wanted, table->name);
			only_spans &= is_span_table(table);
		}
	}
	if (wanted.names.count && replay(&copying, input, *options, &wanted, only_spans, err) < 0)
		return -1;
	for (table = schema_tables; table->name; table++)
		if (derives(database, options, table) && needs_table(&wanted, table->name) &&
		    copy_rows(&copying, table, err) < 0)
			return -1;
	return 0;
}
