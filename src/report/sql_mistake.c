#include "report/sql_mistake.h"

#include <string.h>

#include "base/suggest.h"
#include "store/names.h"

/* Gives the offset in the statement, or -1. SQLite tells it for most faults, but not for a table.
 */
static int reported_offset(sqlite3 *db)
{
#if SQLITE_VERSION_NUMBER >= 3038000
	return sqlite3_error_offset(db);
#else
	(void)db;
	return -1;
#endif
}

static void put_place(struct buffer *out, const struct section *section, const char *mistake)
{
	unsigned line = section->first_line, column = 1;

	for (const char *at = section->sql; at < mistake; at++) {
		bool continues_character = (*at & 0xc0) == 0x80;

		line += *at == '\n';
		column = *at == '\n' ? 1 : column + !continues_character;
	}
	buffer_printf(out, " (line %u, column %u)", line, column);
}

/* @at is where @name stands in @statement. A name that exists is not what is wrong. */
static void put_advice(struct buffer *out, sqlite3 *db, const char *statement, const char *name,
		       const char *at)
{
	unsigned kinds = sql_expects_table(statement, at) ? NAME_OF_TABLE
			 : at[strlen(name)] == '('	  ? NAME_OF_FUNCTION
							  : NAME_OF_COLUMN | NAME_OF_TABLE;
	SCOPED(arena_free) struct arena arena = { 0 };
	SCOPED(scoped_free) sql_names names = { 0 };
	struct suggestion suggestion = { .typed = name };
	bool exists = false;

	sql_names_list(db, kinds, statement, &names, &arena);
	for (size_t i = 0; i < names.count; i++) {
		exists |= !sqlite3_stricmp(names.items[i], name);
		suggestion_offer(&suggestion, names.items[i]);
	}
	if (!exists && !sqlite3_strnicmp(name, "ev_", 3))
		buffer_put_text(out, "; the trace has no such event. SELECT event, table_name FROM "
				     "event_types lists those it has");
	if (!exists && suggestion.best)
		buffer_printf(out, "; did you mean %s?", suggestion.best);
	buffer_free(&suggestion.all);
}

/* Gives the word with which @message ends, after a colon or a dot; or "". */
static const char *named_in(const char *message)
{
	const char *word = message + strlen(message);

	while (word > message && strchr(SQL_WORD_LETTERS, word[-1]))
		word--;
	return word - message >= 2 && (word[-1] == '.' || word[-2] == ':') ? word : "";
}

void sql_mistake_explain(sqlite3 *db, const struct section *section, const char *statement,
			 struct error *err)
{
	SCOPED(scoped_free) char *cause = allocated(strdup(sqlite3_errmsg(db)));
	SCOPED(buffer_free) struct buffer more = { 0 };
	int offset = reported_offset(db);
	const char *name = named_in(cause);
	/* A fault inside a view has an offset in that view's text, which may point anywhere. */
	const char *reported =
		offset >= 0 && (size_t)offset < strlen(statement) ? statement + offset : NULL;
	const char *found = sql_find_name(reported ? reported : statement, name);

	if (reported && (found || !*name))
		put_place(&more, section, reported);
	else if (found)
		put_place(&more, section, found);
	if (found)
		put_advice(&more, db, statement, name, found);
	error_format(err, "SQL: %s%s", cause, buffer_text(&more));
}
