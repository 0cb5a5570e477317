#include "analyze/export/tables.h"

#include <ctype.h>

#include "analyze/io/destination.h"
#include "base/suggest.h"
#include "cli/messages.h"
#include "report/statement.h"
#include "store/export_schema.h"

/* For each column of a file, this has the column of the trace's own table, or -1. */
struct column_sources {
	int *items;
	size_t count, capacity;
};

static struct word_list list_chosen(struct invocation *call)
{
	const char *list = parameter_text(call, "table");
	char *rest = list ? arena_strdup(&call->arena, list) : NULL;
	struct word_list chosen = { 0 };

	for (char *at = rest; at && *at; at++)
		*at = (char)tolower((unsigned char)*at);
	while (rest)
		*array_push(&chosen) = strsep(&rest, ",");
	return chosen;
}

static bool is_plain_name(const char *name)
{
	return *name && !name[strspn(name, NAME_CHARACTERS)];
}

/* A user's own table or view is exported whatever its name. */
static bool is_private(const char *name)
{
	return name[0] == '_' && (schema_find_view(name) || schema_find_table(name));
}

/* An older database lacks some objects, but can answer them. A short ev_ name is only a view. */
static int list_everything(const struct database *database, struct arena *arena,
			   struct word_list *tables, struct error *err)
{
	SCOPED_STATEMENT *names = sql_prepare(
		database->db, err,
		"SELECT name FROM main.sqlite_schema WHERE type IN ('table', 'view') "
		"AND name NOT LIKE 'sqlite%%' AND name <> 'meta' AND NOT (type = 'view' AND "
		"name IN (SELECT short_name FROM event_types WHERE short_name NOT NULL))");
	int status;

	while ((status = sql_step(names, err)) > 0) {
		const char *name = sql_text(names, 0);
		bool repeats_events =
			!strcmp(name, ALL_EVENTS) && database->version >= all_events_view.version;

		if (is_plain_name(name) && !is_private(name) && !repeats_events)
			*array_push(tables) = arena_strdup(arena, name);
	}
	for (const struct schema_table *table = schema_tables; table->name; table++)
		if (table->version > database->version && table->name[0] != '_')
			*array_push(tables) = table->name;
	for (const struct schema_view *view = schema_views; view->name; view++)
		if (view->version > database->version && view->name[0] != '_')
			*array_push(tables) = view->name;
	return status;
}

int tables_list(const struct session *session, struct word_list *tables, struct error *err)
{
	SCOPED(scoped_free) struct word_list chosen = list_chosen(session->call);

	if (!chosen.count &&
	    list_everything(&session->database, &session->call->arena, tables, err) < 0)
		return -1;
	for (size_t i = 0; i < chosen.count; i++) {
		const char *name = chosen.items[i];

		if (!sql_can_read(session->db, name))
			message(MESSAGE_WARNING, "%s has no table %s", session->input.name, name);
		else if (strcmp(name, "meta") != 0)
			*array_push(tables) = name;
	}
	*array_push(tables) = "meta";
	return 0;
}

static int unknown_table(const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };

	for (const struct schema_view *view = schema_views; view->name; view++)
		if (view->name[0] != '_')
			suggestion_offer(&suggestion, view->name);
	for (const struct schema_table *table = schema_tables; table->name; table++)
		if (table->name[0] != '_')
			suggestion_offer(&suggestion, table->name);
	suggestion_explain(&suggestion, "table", err);
	return error_as_usage(err);
}

int tables_need(struct session *session, struct error *err)
{
	struct arena *arena = &session->call->arena;
	SCOPED(scoped_free) struct word_list chosen = list_chosen(session->call);

	session->needs.everything = !chosen.count;
	for (size_t i = 0; i < chosen.count; i++) {
		const char *name = chosen.items[i];
		const char *sql = arena_printf(arena, "SELECT * FROM %s", name);

		if (!is_plain_name(name))
			return unknown_table(name, err);
		needs_add_sql(&session->needs, sql);
		/* Which ev_ tables there are depends on the trace. */
		if (strncmp(name, "ev_", 3) != 0 && strcmp(name, ALL_EVENTS) != 0 &&
		    !sql_can_read(session->needs.probe, name))
			return unknown_table(name, err);
	}
	return 0;
}

static int put_header(sqlite3_stmt *names, sqlite3_stmt *rows, bool is_partitioned,
		      struct column_sources *sources, struct sink *sink, struct error *err)
{
	int status;

	while ((status = sql_step(names, err)) > 0) {
		struct cell name = text_cell(sql_text(names, 0));
		int source = -1;

		for (int i = 0; i < sqlite3_column_count(rows); i++) {
			if (sqlite3_stricmp(name.bytes,
					    export_column_name(sqlite3_column_name(rows, i),
							       is_partitioned)))
				continue;
			if (source >= 0)
				return error_set(err, "two columns of a table would both be %s",
						 name.bytes);
			source = i;
		}
		if (sources->count)
			sink_put_char(sink, ',');
		cell_put_csv(sink, &name, false);
		*array_push(sources) = source;
	}
	sink_put_char(sink, '\n');
	return status;
}

/* Runs @rows from the row that it stands on. */
static int put_rows(sqlite3_stmt *rows, const struct column_sources *sources, struct sink *sink,
		    struct error *err)
{
	int status = 1;

	for (; status > 0 && !sink->failed; status = sql_step(rows, err)) {
		for (size_t i = 0; i < sources->count; i++) {
			struct cell cell = sources->items[i] < 0
						   ? text_cell(NULL)
						   : statement_cell(rows, sources->items[i]);

			if (cell.type == CELL_TEXT && !cell.size)
				sink_put_text(sink, "\"\"");
			cell_put_csv(sink, &cell, false);
			sink_put_char(sink, i + 1 < sources->count ? ',' : '\n');
		}
	}
	return MIN(status, 0);
}

static struct destination *open_file(const struct export_folder *folder, const char *partition,
				     const char *table, struct error *err)
{
	const char *stem = folder_entry(folder, "%s", table);
	int kind = (int)folder->compression.kind;

	if (partition) {
		const char *inner = folder_entry(folder, "%s/trace=%s", table, partition);

		if (make_folder(stem, err) < 0 || make_folder(inner, err) < 0)
			return NULL;
		stem = arena_printf(folder->arena, "%s/data", inner);
	}
	/* Files of an earlier export would be counted along with the new. */
	if (folder_remove_files(folder, stem, kind, err) < 0)
		return NULL;
	return destination_open(arena_printf(folder->arena, "%s%s", stem, export_suffixes[kind]),
				err);
}

int table_write(const struct export_folder *folder, const char *partition, sqlite3 *db,
		const char *table, sqlite3 *columns, struct error *err)
{
	SCOPED_STATEMENT *names = export_schema_columns(columns, table, err);
	SCOPED_STATEMENT *rows = sql_prepare(db, err, "SELECT * FROM \"%w\"", table);
	SCOPED(scoped_free) struct column_sources sources = { 0 };
	int has_rows = sql_step(rows, err);

	/* Among other traces' files, an empty one would only mislead the guessing of types. */
	if (has_rows < 0 || (!has_rows && partition))
		return has_rows;

	struct destination *out = open_file(folder, partition, table, err);

	if (!out)
		return -1;
	destination_compress(out, folder->compression);

	int status = put_header(names, rows, folder->is_partitioned, &sources, &out->sink, err);

	if (status == 0 && has_rows)
		status = put_rows(rows, &sources, &out->sink, err);
	return destination_close(out, status, err) < 0 ? -1 : 1;
}
