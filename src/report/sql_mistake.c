#include "report/sql_mistake.h"

#include <string.h>

#include "base/suggest.h"
#include "store/names.h"

#define LONGEST_LIST 250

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

/* @at is where @name stands in @statement. */
static unsigned kinds_wanted(const char *cause, const char *statement, const char *name,
			     const char *at)
{
	if (strstr(cause, "no such table") || sql_expects_table(statement, at))
		return NAME_OF_TABLE;
	return at[strlen(name)] == '(' ? NAME_OF_FUNCTION : NAME_OF_COLUMN;
}

/* Whether @name is @typed with a prefix that people leave out, as in common_cpu. */
static bool adds_prefix(const char *name, const char *typed)
{
	static const char *const prefixes[] = { "ev_", "common_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])) &&
		    !sqlite3_stricmp(name + strlen(prefixes[i]), typed))
			return true;
	return false;
}

/* A name that exists is not what is wrong. */
static void put_advice(struct buffer *out, sqlite3 *db, unsigned kinds, const char *statement,
		       const char *name)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	SCOPED(scoped_free) sql_names names = { 0 };
	struct suggestion suggestion = { .typed = name };
	const char *prefixed = NULL;
	bool exists = false;

	sql_names_list(db, kinds, statement, &names, &arena);
	for (size_t i = 0; i < names.count; i++) {
		exists |= !sqlite3_stricmp(names.items[i], name);
		prefixed = adds_prefix(names.items[i], name) ? names.items[i] : prefixed;
		suggestion_offer(&suggestion, names.items[i]);
	}
	if (!exists && !sqlite3_strnicmp(name, "ev_", 3))
		buffer_put_text(out, "; the trace has no such event. SELECT event, table_name FROM "
				     "event_types lists those it has");
	if (prefixed || (!exists && suggestion.best))
		buffer_printf(out, "; did you mean %s?", prefixed ?: suggestion.best);
	else if (!exists && kinds == NAME_OF_COLUMN && names.count &&
		 suggestion.all.size <= LONGEST_LIST)
		buffer_printf(out, "; choose from %s", buffer_text(&suggestion.all));
	buffer_free(&suggestion.all);
}

/* These are hard to see, and SQLite takes them for letters. */
static void put_pasted_character(struct buffer *out, const struct section *section,
				 const char *statement, const char *mistake)
{
	static const struct {
		const char *character, *name;
	} pasted[] = {
		{ "\u00a0", "a no-break space" },
		{ "\u2018", "a curly quote" },
		{ "\u201c", "a curly quote" },
	};
	const char *line = mistake;

	while (line > statement && line[-1] != '\n')
		line--;
	for (size_t i = 0; i < ARRAY_SIZE(pasted); i++) {
		const char *at = strstr(line, pasted[i].character);

		if (at && at < strchrnul(line, '\n')) {
			buffer_printf(out, "; there is %s", pasted[i].name);
			put_place(out, section, at);
			return;
		}
	}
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
	if (sql_failed_to_write(db)) {
		sql_describe_failure(db, err);
		return;
	}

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
		put_advice(&more, db, kinds_wanted(cause, statement, name, found), statement, name);
	if (*sql_skip_comments(statement) == '.')
		buffer_put_text(
			&more,
			"; dot commands work only at the prompt, and in a file for its .read");
	else
		put_pasted_character(&more, section, statement,
				     reported ?: sql_skip_comments(statement));
	error_format(err, "SQL: %s%s", cause, buffer_text(&more));
}
