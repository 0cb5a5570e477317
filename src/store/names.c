#include "store/names.h"

#include <ctype.h>
#include <string.h>

#include "base/containers/intern.h"

/* A raw trace has only those ev_ tables that the SQL names, but event_types lists them all. */
#define TABLES                                                                                     \
	"SELECT schema, name FROM pragma_table_list WHERE name NOT GLOB '_*' AND name NOT GLOB "   \
	"'sqlite_*' UNION ALL SELECT 'main', coalesce(short_name, table_name) FROM "               \
	"main.event_types"

struct name_lister {
	sql_names *names;
	struct intern_set seen;
	struct arena *arena;
};

static void add_name(struct name_lister *lister, const char *name)
{
	if (!name || intern_find(&lister->seen, name, strlen(name)))
		return;
	intern(&lister->seen, name, strlen(name));
	*array_push(lister->names) = arena_strdup(lister->arena, name);
}

void sql_names_list(sqlite3 *db, unsigned kinds, const char *sql, sql_names *names,
		    struct arena *arena)
{
	struct name_lister lister = { names, .arena = arena };
	struct error ignored;
	SCOPED_STATEMENT *tables = sql_prepare(db, &ignored, TABLES);
	SCOPED_STATEMENT *functions = sql_prepare(
		db, &ignored, "SELECT name FROM pragma_function_list WHERE name NOT GLOB '_*'");

	while (sql_step(tables, &ignored) > 0) {
		if (kinds & NAME_OF_TABLE)
			add_name(&lister, sql_text(tables, 1));
		if (!(kinds & NAME_OF_COLUMN) || (sql && !sql_mentions(sql, sql_text(tables, 1))))
			continue;

		SCOPED_STATEMENT *rows = sql_prepare(db, &ignored, "SELECT * FROM \"%w\".\"%w\"",
						     sql_text(tables, 0), sql_text(tables, 1));

		for (int i = 0; i < sqlite3_column_count(rows); i++)
			add_name(&lister, sqlite3_column_name(rows, i));
	}
	while (kinds & NAME_OF_FUNCTION && sql_step(functions, &ignored) > 0)
		add_name(&lister, sql_text(functions, 0));
	intern_free(&lister.seen);
}

bool sql_expects_table(const char *sql, const char *word)
{
	while (word > sql && isspace((unsigned char)word[-1]))
		word--;
	return word - sql >= 4 && (sql_find_word(sql, word - 4, "from") == word - 4 ||
				   sql_find_word(sql, word - 4, "join") == word - 4);
}
