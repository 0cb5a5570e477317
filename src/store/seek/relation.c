#include "store/seek/relation.h"

#include <stdlib.h>
#include <string.h>

#include "store/schema.h"

/* Lists of columns have spaces between the names, and may be NULL. */
struct column_traits {
	const char *id, *times, *never_null;
	const char *texts;
	bool is_ours; /* So each computed column that is not among the texts holds integers. */
};

/* The columns are those of the stored view, in store/write/all_events_view.c. */
#define ALL_EVENTS_SELECT                                                                          \
	"SELECT common_seq AS \"" ROW_COLUMN_NAME "\", ts, common_cpu AS cpu, common_tid AS tid, " \
	"(SELECT comm FROM main.tasks WHERE id = common_task) AS comm, "                           \
	"CAST(%Q AS TEXT) AS event, NULL AS text, common_task AS task, "                           \
	"common_stack AS stack, common_seq AS seq FROM "
#define ALL_EVENTS_TEXT_COLUMN 6
/* This stands in for an ev_ table, since a trace may have none. */
#define SOME_EVENT                                                                                 \
	"(SELECT 0 AS ts, 0 AS common_cpu, 0 AS common_tid, 0 AS common_task, 0 AS common_stack, " \
	"0 AS common_seq)"

static bool lists(const char *list, const char *name)
{
	return list && name[strspn(name, SQL_WORD_LETTERS)] == '\0' && sql_mentions(list, name);
}

static const char *keep(struct relation *relation, char *text)
{
	const char *kept = arena_strdup(&relation->arena, allocated(text));

	sqlite3_free(text);
	return kept;
}

static int read_columns(struct relation *relation, struct column_traits traits, struct error *err)
{
	SCOPED_STATEMENT *rows = sql_prepare(relation->db, err, "%s", relation->query);

	for (int i = 0; i < sqlite3_column_count(rows); i++) {
		const char *name = sqlite3_column_name(rows, i);
		const char *type = sqlite3_column_decltype(rows, i);

		/* SQLite does not report the type of a CAST. */
		if (!type && traits.is_ours)
			type = lists(traits.texts, name) ? "TEXT" : "INTEGER";
		type = i == ROW_COLUMN ? "INTEGER" : type ?: "";
		if (lists(traits.id, name))
			relation->id_column = i;
		*array_push(&relation->columns) = (struct relation_column){
			.name = arena_strdup(&relation->arena, name),
			.type = arena_strdup(&relation->arena, type),
			.is_integer = !sqlite3_stricmp(type, "INTEGER"),
			.is_text = !sqlite3_stricmp(type, "TEXT"),
			.is_time = lists(traits.times, name),
			.is_never_null = relation->id_column == i || lists(traits.never_null, name),
		};
	}
	return rows ? 0 : -1;
}

static int count_stored_rows(struct relation *relation, struct error *err)
{
	SCOPED_STATEMENT *last =
		sql_prepare(relation->db, err, "SELECT max(id) FROM %s", relation->stored);

	if (sql_step(last, err) < 0)
		return -1;
	relation->rough_count = sqlite3_column_int64(last, 0);
	return 0;
}

/* A view has no rowids, nor has a table WITHOUT ROWID, so their rows are numbered as they come. */
static const char *plain_query(struct relation *relation, const char *name)
{
	bool has_rowids = sqlite3_table_column_metadata(relation->db, NULL, name, "_rowid_", NULL,
							NULL, NULL, NULL, NULL) == SQLITE_OK;

	return keep(relation,
		    sqlite3_mprintf("SELECT %s AS \"" ROW_COLUMN_NAME "\", * FROM \"%w\"",
				    has_rowids ? "_rowid_" : "row_number() OVER ()", name));
}

static int locate_facts(struct relation *relation, const struct view_seeking *seeking,
			struct error *err)
{
	relation->query = seeking->query;
	relation->stored = seeking->facts;
	relation->is_of_facts = true;
	relation->totals = seeking->totals;
	relation->rising_time = seeking->is_in_order ? "time_ns" : NULL;
	return count_stored_rows(relation, err);
}

static int read_view_columns(struct relation *relation, const struct schema_view *view,
			     struct error *err)
{
	const struct view_seeking *seeking = &view->seeking;

	return read_columns(relation,
			    (struct column_traits){ seeking->shows_id ? "id" : NULL, seeking->times,
						    seeking->never_null, view->text_columns, true },
			    err);
}

/* @type stands on a table's name and its count of events. */
static void locate_events(struct relation *relation, sqlite3_stmt *type, struct arena *arena)
{
	relation->stored = arena_strdup(arena, sql_text(type, 0));
	relation->rising_time = "ts";
	relation->rough_count = sqlite3_column_int64(type, 1);
}

static void add_part(struct relation *whole, struct relation part)
{
	part.columns = whole->columns;
	*array_push(&whole->parts) = part;
	whole->rough_count += part.rough_count;
}

/* The first of the views gives the union its columns, and says which are times. */
static int describe_united_views(struct relation *whole, const char *const *names,
				 struct error *err)
{
	const struct schema_view *first = schema_find_view(*names);

	whole->is_united = true;
	whole->query = first->seeking.query;
	if (read_view_columns(whole, first, err) < 0)
		return -1;
	for (; *names; names++) {
		const struct view_seeking *seeking = &schema_find_view(*names)->seeking;
		struct relation part = { .db = whole->db };

		if (!seeking->query)
			part.query = plain_query(whole, *names);
		else if (locate_facts(&part, seeking, err) < 0)
			return -1;
		add_part(whole, part);
	}
	return 0;
}

/* @type stands on a table's name, its count of events, their name and its id. */
static void add_events_part(struct relation *whole, sqlite3_stmt *type)
{
	struct relation part = { .db = whole->db, .event_type = sql_integer(type, 3) };

	locate_events(&part, type, &whole->arena);
	part.event = arena_strdup(&whole->arena, sql_text(type, 2));
	add_part(whole, part);
}

static int describe_all_events(struct relation *whole, struct error *err)
{
	const struct column_traits traits = { "seq", "ts", "ts", "comm event text", true };
	SCOPED_STATEMENT *types =
		sql_prepare(whole->db, err,
			    "SELECT table_name, count, coalesce(event, ''), id FROM "
			    "main.event_types WHERE count AND table_name NOT NULL");
	int status;

	whole->printed_column = ALL_EVENTS_TEXT_COLUMN;
	whole->is_united = true;
	whole->query = keep(whole, sqlite3_mprintf(ALL_EVENTS_SELECT SOME_EVENT, ""));
	if (read_columns(whole, traits, err) < 0)
		return -1;
	while ((status = sql_step(types, err)) > 0)
		add_events_part(whole, types);
	return status;
}

static int describe_events(struct relation *relation, sqlite3_stmt *type, struct error *err)
{
	locate_events(relation, type, &relation->arena);
	relation->query = keep(relation, sqlite3_mprintf("SELECT common_seq AS \"" ROW_COLUMN_NAME
							 "\", * FROM main.\"%w\" "
							 "WHERE " EVENT_IN_SELECTION,
							 relation->stored));
	return read_columns(
		relation,
		(struct column_traits){ .id = "common_seq", .times = "ts", .never_null = "ts" },
		err);
}

static int describe_other(struct relation *relation, const char *name, struct error *err)
{
	relation->query = plain_query(relation, name);
	if (read_columns(relation, (struct column_traits){ 0 }, err) < 0)
		return -1;
	for (size_t i = 1; i < relation->columns.count; i++) {
		struct relation_column *column = &relation->columns.items[i];
		const char *collation;

		if (sqlite3_table_column_metadata(relation->db, NULL, name, column->name, NULL,
						  &collation, NULL, NULL, NULL) == SQLITE_OK)
			column->collation = arena_strdup(&relation->arena, collation);
	}
	return 0;
}

static int describe_view(struct relation *relation, const struct schema_view *view,
			 struct error *err)
{
	if (view == &all_events_view)
		return describe_all_events(relation, err);
	if (view->parts)
		return describe_united_views(relation, view->parts, err);
	if (!view->seeking.query)
		relation->query = plain_query(relation, view->name);
	else if (locate_facts(relation, &view->seeking, err) < 0)
		return -1;
	return read_view_columns(relation, view, err);
}

int relation_find(struct relation *relation, struct row_source source, const char *name,
		  struct error *err)
{
	sqlite3 *db = source.db;
	const struct schema_view *view =
		sqlite3_stricmp(name, ALL_EVENTS) ? schema_find_view(name) : &all_events_view;

	*relation = (struct relation){ .db = db, .symbols = source.symbols };
	if (view && !schema_view_is_users(db, view))
		return describe_view(relation, view, err);

	SCOPED_STATEMENT *type =
		sql_prepare(db, err,
			    "SELECT table_name, count FROM main.event_types WHERE "
			    "table_name NOT NULL AND %Q IN (table_name, short_name)",
			    name);
	int status = sql_step(type, err);

	if (status < 0)
		return -1;
	return status ? describe_events(relation, type, err) : describe_other(relation, name, err);
}

void relation_put_query(const struct relation *relation, struct buffer *sql)
{
	if (relation->event)
		sql_put(sql, ALL_EVENTS_SELECT "main.\"%w\" WHERE " EVENT_IN_SELECTION,
			relation->event, relation->stored);
	else
		buffer_put_text(sql, relation->query);
}

static bool has_twin(const struct relation_column *column)
{
	return column->is_time && !column->is_never_null;
}

int relation_column_at(const struct relation *relation, int declared)
{
	int count = (int)relation->columns.count, twin = declared + 1 - count;

	for (int i = 0; twin >= 0 && i < count; i++)
		if (has_twin(&relation->columns.items[i]) && !twin--)
			return i;
	return declared + 1;
}

void relation_put_declaration(const struct relation *relation, struct buffer *sql)
{
	for (size_t i = 1; i < relation->columns.count; i++) {
		const struct relation_column *column = &relation->columns.items[i];

		sql_put(sql, "%s\"%w\" %s%s", i == 1 ? "CREATE TABLE x (" : ", ", column->name,
			column->type, column->is_never_null ? " NOT NULL" : "");
		if (column->collation)
			sql_put(sql, " COLLATE \"%w\"", column->collation);
	}
	for (size_t i = 1; i < relation->columns.count; i++)
		if (has_twin(&relation->columns.items[i]))
			sql_put(sql, ", %s" TWIN_SUFFIX " INTEGER HIDDEN NOT NULL",
				relation->columns.items[i].name);
	buffer_put_text(sql, ")");
}

void relation_free(struct relation *relation)
{
	free(relation->columns.items);
	free(relation->parts.items);
	arena_free(&relation->arena);
}
