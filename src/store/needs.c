/* Learns which tables some SQL reads, so that a raw trace is loaded into those alone. */
#include <ctype.h>
#include <string.h>

#include "store/schema.h"

#define LONGEST_NAME 512
#define TEMPORARY_VIEW "CREATE TEMP VIEW "

static size_t lower_case(char *lower, const char *name, size_t size)
{
	size = MIN(size, LONGEST_NAME);
	memcpy(lower, name, size);
	for (size_t i = 0; i < size; i++)
		lower[i] = (char)tolower((unsigned char)lower[i]);
	lower[size] = '\0';
	return size;
}

bool needs_add(struct needs *needs, const char *table)
{
	char name[LONGEST_NAME + 1];

	/* Whoever asks what tables there are must find them all. */
	if (!sqlite3_strnicmp(table, "sqlite_", 7) || !sqlite3_strnicmp(table, "pragma", 6))
		needs->everything = true;
	needs->names_events |= !sqlite3_strnicmp(table, "ev_", 3);
	return intern(&needs->names, name, lower_case(name, table, strlen(table)));
}

bool needs_table(const struct needs *needs, const char *table)
{
	char name[LONGEST_NAME + 1];

	return needs->everything ||
	       intern_find(&needs->names, name, lower_case(name, table, strlen(table)));
}

void needs_free(struct needs *needs)
{
	intern_free(&needs->names);
	sqlite3_close(needs->probe);
}

sqlite3 *needs_probe(struct needs *needs, struct error *err)
{
	return needs->probe ? needs->probe : (needs->probe = schema_open_empty(err));
}

/* Our views pass `stack` on whether or not the query uses it. If it does, that is noted too. */
static bool reads_stack_id(const char *table, const char *column, const char *view)
{
	return !sqlite3_stricmp(column, "stack") && !(view && !sqlite3_strglob("*_facts", table));
}

static int note_access(void *context, int action, const char *first, const char *second,
		       const char *database, const char *view)
{
	bool noted = true;

	(void)database;
	if (action == SQLITE_READ)
		noted = needs_add(context, first) &&
			(!reads_stack_id(first, second, view) || needs_add(context, "stacks"));
	else if (action == SQLITE_FUNCTION && !sqlite3_stricmp(second, "ksym"))
		noted = needs_add(context, "symbols");
	else if (action != SQLITE_SELECT && action != SQLITE_FUNCTION && action != SQLITE_RECURSIVE)
		noted = false;
	return noted ? SQLITE_OK : SQLITE_DENY;
}

/* False unless all of @sql is queries that the fixed schema can answer. Runs nothing. */
static bool ask_sqlite(struct needs *needs, sqlite3 *empty, const char *sql)
{
	int status = SQLITE_OK;

	/* Its first use sets it up, which the authorizer would take for a write. */
	sqlite3_exec(empty, "SELECT 1 FROM json_each('[]')", NULL, NULL, NULL);
	sqlite3_set_authorizer(empty, note_access, needs);
	while (status == SQLITE_OK && *sql) {
		sqlite3_stmt *statement = NULL;

		status = sqlite3_prepare_v2(empty, sql, -1, &statement, &sql);
		sqlite3_finalize(statement);
	}
	sqlite3_set_authorizer(empty, NULL, NULL);
	return status == SQLITE_OK;
}

/* Takes every word for a table's or a view's name, which can only load too much. */
static int add_words(struct needs *needs, sqlite3 *empty, const char *sql, struct error *err)
{
	while (*sql) {
		char word[LONGEST_NAME + 1], query[sizeof(word) + 32];
		size_t size = 0;

		while (isalnum((unsigned char)sql[size]) || sql[size] == '_')
			size++;
		lower_case(word, sql, size);
		sql += MAX(size, 1);
		if (!size || needs_table(needs, word))
			continue;
		if (!needs_add(needs, strcmp(word, "ksym") != 0 ? word : "symbols"))
			return error_no_memory(err);
		sqlite3_snprintf(sizeof(query), query, "SELECT * FROM \"%s\"", word);
		ask_sqlite(needs, empty, query);
	}
	return 0;
}

static bool names_event_table(const char *sql)
{
	for (const char *at = sql + 1; (at = strcasestr(at, "ev_")); at++)
		if (!isalnum((unsigned char)at[-1]))
			return true;
	return false;
}

int needs_add_sql(struct needs *needs, const char *sql, struct error *err)
{
	sqlite3 *empty = needs_probe(needs, err);

	if (!empty)
		return -1;
	/* What a view reads is noted when a later query uses it. */
	if (!strncmp(sql, TEMPORARY_VIEW, strlen(TEMPORARY_VIEW))) {
		sqlite3_stmt *statement = NULL;
		const char *rest = sql;

		if (sqlite3_prepare_v2(empty, sql, -1, &statement, &rest) == SQLITE_OK &&
		    sqlite3_step(statement) == SQLITE_DONE && !names_event_table(sql) &&
		    !rest[strspn(rest, " \t\n")])
			sql = rest;
		sqlite3_finalize(statement);
	}
	return ask_sqlite(needs, empty, sql) ? 0 : add_words(needs, empty, sql, err);
}
