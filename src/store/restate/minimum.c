#include "store/restate/minimum.h"

#include <string.h>

#include "store/seek/relation.h"

#define SPACES " \t\r\n"

/* The columns that the names in a statement refer to. */
struct references {
	struct buffer names; /* A twin is listed as its column. */
	int twins;
};

static int note_reference(void *context, int action, const char *table, const char *column,
			  const char *schema, const char *view)
{
	struct references *found = context;

	(void)schema, (void)view;
	if (action != SQLITE_READ)
		return SQLITE_OK;

	const char *suffix = strstr(column, TWIN_SUFFIX);

	found->twins += suffix != NULL;
	buffer_printf(&found->names, "%s.%.*s ", table, suffix ? (int)(suffix - column) : -1,
		      column);
	return SQLITE_OK;
}

static struct references references_of(sqlite3 *db, const char *sql)
{
	struct references found = { 0 };
	struct error ignored;

	sqlite3_set_authorizer(db, note_reference, &found);

	SCOPED_STATEMENT *statement = sql_prepare(db, &ignored, "%s", sql);

	sqlite3_set_authorizer(db, NULL, NULL);
	found.twins = statement ? found.twins : 0;
	return found;
}

/* The name may be a subquery's column, or stand in a string. SQLite itself is asked. */
static bool only_gains_twin(sqlite3 *db, const char *before, const char *after)
{
	struct references old = references_of(db, before), new = references_of(db, after);
	bool does =
		new.twins > old.twins && !strcmp(buffer_text(&old.names), buffer_text(&new.names));

	buffer_free(&old.names);
	buffer_free(&new.names);
	return does;
}

/* If @at starts like `min(k.start_ns)`, this gives the end of the column's name, and else NULL. */
static const char *end_of_argument(const char *at)
{
	at += strlen("min");
	at += strspn(at, SPACES);
	if (*at++ != '(')
		return NULL;
	at += strspn(at, SPACES);
	at += strspn(at, SQL_WORD_LETTERS ".");
	return at[strspn(at, SPACES)] == ')' && !sqlite3_strnicmp(at - strlen("_ns"), "_ns", 3)
		       ? at
		       : NULL;
}

void minimum_restate(sqlite3 *db, const char *sql, struct buffer *changed)
{
	const char *rest = sql;

	for (const char *at = sql; (at = sql_find_word(sql, at, "min")); at++) {
		const char *end = end_of_argument(at);
		SCOPED(buffer_free) struct buffer before = { 0 };
		SCOPED(buffer_free) struct buffer after = { 0 };

		if (!end)
			continue;
		buffer_put(changed, rest, (size_t)(end - rest));
		rest = end;
		buffer_printf(&before, "%s%s", buffer_text(changed), rest);
		buffer_printf(&after, "%s" TWIN_SUFFIX "%s", buffer_text(changed), rest);
		if (only_gains_twin(db, buffer_text(&before), buffer_text(&after)))
			buffer_put_text(changed, TWIN_SUFFIX);
	}
	buffer_put_text(changed, rest);
}
