#include "store/seek/policy.h"

#include "store/seek/seek.h"

#define FEWEST_ROWS_TO_SEEK 1000

/* @times has spaces between the names of columns. */
static bool may_compare(struct needs *needs, const char *times)
{
	char name[SQL_LONGEST_NAME];

	for (const char *at = times; needs->users_sql.size && *at; at += strspn(at, " ")) {
		int size = (int)strcspn(at, " ");

		sqlite3_snprintf(sizeof(name), name, "%.*s", size, at);
		if (sql_mentions(buffer_text(&needs->users_sql), name))
			return true;
		at += size;
	}
	return needs->seeks_always;
}

static bool facts_seek(const struct view_seeking *seeking, struct needs *needs, bool is_narrow)
{
	return seeking->query && needs_table(needs, seeking->facts) &&
	       (is_narrow || may_compare(needs, seeking->times));
}

/* A union seeks if all those of its parts that can seek do. */
static bool view_seeks(const struct schema_view *view, struct needs *needs, bool is_narrow)
{
	for (const char *const *name = view->parts; name && *name; name++) {
		const struct view_seeking *seeking = &schema_find_view(*name)->seeking;

		if (seeking->query && !facts_seek(seeking, needs, is_narrow))
			return false;
	}
	return view->parts || facts_seek(&view->seeking, needs, is_narrow);
}

void seek_policy_need(struct needs *needs)
{
	for (const struct schema_view *view = schema_views; view->name; view++)
		if (view->seeking.totals && view_seeks(view, needs, false))
			needs_add_in_part(needs, "blocks");
}

/* Gives 1 if --time selects at most a quarter of the trace, 0 if it selects more, or -1. */
static int selects_little(sqlite3 *db, struct error *err)
{
	return sql_exists(db, err,
			  "SELECT 1 FROM selection, (SELECT %s AS first_ns, %s AS last_ns) WHERE "
			  "4 * (min(to_ns, last_ns) - max(from_ns, first_ns)) < last_ns - first_ns",
			  SQL_META("first_ns"), SQL_META("last_ns"));
}

/* A seeking table costs more than it saves on a small table that is read along with all others. */
static int declare_events(sqlite3 *db, const struct needs *needs, struct error *err)
{
	SCOPED_STATEMENT *names = sql_prepare(
		db, err,
		"SELECT *, name IN (SELECT table_name FROM main.event_types WHERE count >= %d) "
		"FROM (" SEEKABLE_EVENT_NAMES ")",
		FEWEST_ROWS_TO_SEEK);
	SCOPED(schema_batch_free) struct schema_batch batch = { 0 };
	int status;

	while ((status = sql_step(names, err)) > 0) {
		const char *name = sql_text(names, 0);
		bool is_table = sqlite3_column_int(names, 1),
		     is_large = sqlite3_column_int(names, 2);
		bool is_needed = needs_table(needs, name) ||
				 (needs_names(needs, EVERY_EVENT_TABLE) && is_table);

		if (is_needed && (is_large || needs_names(needs, name) || needs->seeks_always))
			seek_add_to_batch(&batch, "temp", name);
	}
	return status < 0 ? -1 : schema_batch_declare(&batch, db, "temp", err);
}

int seek_policy_apply(const struct database *database, struct needs *needs, struct error *err)
{
	sqlite3 *db = database->db;
	int is_narrow = database->loaded.fd < 0 ? selects_little(db, err) : 0;

	if (is_narrow < 0)
		return -1;
	seek_register(db, "temp", (struct row_source){ db, &database->symbols });
	/* This comes first, since a batch makes SQLite connect the earlier tables again. */
	if ((needs->everything || needs->names_events) && (is_narrow || may_compare(needs, "ts")) &&
	    declare_events(db, needs, err) < 0)
		return -1;
	for (const struct schema_view *view = schema_views; view->name; view++)
		if (needs_view(needs, view) && view_seeks(view, needs, is_narrow) &&
		    !schema_view_is_users(db, view) && seek_create(db, "temp", view->name, err) < 0)
			return -1;
	/* The stored view has no text and ignores the selection, so this one always seeks. */
	if (needs_table(needs, ALL_EVENTS) && !schema_view_is_users(db, &all_events_view) &&
	    seek_create(db, "temp", ALL_EVENTS, err) < 0)
		return -1;
	return 0;
}
