#include "store/seek/relation.h"

#include <stdlib.h>
#include <string.h>

#include "store/schema.h"

/* Lists of columns have spaces between the names, and may be NULL. */
struct column_traits {
	const char *id, *times, *never_null;
	const struct schema_view *view;
};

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
		if (!type && traits.view)
			type = lists(traits.view->text_columns, name) ? "TEXT" : "INTEGER";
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

static int describe_view(struct relation *relation, const struct schema_view *view,
			 struct error *err)
{
	const struct view_seeking *seeking = &view->seeking;

	relation->query = seeking->query;
	relation->stored = seeking->facts;
	relation->is_of_facts = true;
	relation->totals = seeking->totals;
	relation->rising_time = seeking->is_in_order ? "time_ns" : NULL;
	if (count_stored_rows(relation, err) < 0)
		return -1;
	return read_columns(relation,
			    (struct column_traits){ seeking->shows_id ? "id" : NULL, seeking->times,
						    seeking->never_null, view },
			    err);
}

/* @type stands on the table's name and its count of events. */
static int describe_events(struct relation *relation, sqlite3_stmt *type, struct error *err)
{
	relation->stored = arena_strdup(&relation->arena, sql_text(type, 0));
	relation->rising_time = "ts";
	relation->rough_count = sqlite3_column_int64(type, 1);
	relation->query = keep(relation, sqlite3_mprintf("SELECT common_seq AS \"" ROW_COLUMN_NAME
							 "\", * FROM main.\"%w\" "
							 "WHERE " EVENT_IN_SELECTION,
							 relation->stored));
	return read_columns(relation, (struct column_traits){ "common_seq", "ts", "ts", NULL },
			    err);
}

static int describe_other(struct relation *relation, const char *name, struct error *err)
{
	relation->query = keep(relation, sqlite3_mprintf("SELECT %s AS \"" ROW_COLUMN_NAME
							 "\", * FROM \"%w\"",
							 sql_has_table(relation->db, NULL, name)
								 ? "_rowid_"
								 : "row_number() OVER ()",
							 name));
	return read_columns(relation, (struct column_traits){ 0 }, err);
}

int relation_find(struct relation *relation, sqlite3 *db, const char *name, struct error *err)
{
	const struct schema_view *view = schema_find_view(name);

	*relation = (struct relation){ .db = db };
	if (view && view->seeking.query && !schema_view_is_users(db, view))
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
	arena_free(&relation->arena);
}
