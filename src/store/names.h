/* The names that a statement can use, for completion and for "did you mean". */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/array.h"
#include "store/sql.h"

enum sql_name_kind {
	NAME_OF_TABLE = 1, /* or of a view */
	NAME_OF_COLUMN = 2,
	NAME_OF_FUNCTION = 4,
};

typedef ARRAY(const char *) sql_names;

/*
 * Appends the names of those @kinds, each once, in @arena. The columns are those of the tables that
 * the text @sql mentions, or of all if it is NULL. The caller frees names->items.
 */
void sql_names_list(sqlite3 *db, unsigned kinds, const char *sql, sql_names *names,
		    struct arena *arena);
/* Whether the word that starts at @word in @sql comes right after FROM or JOIN. */
bool sql_expects_table(const char *sql, const char *word);
