#include "store/restate/restate.h"

#include <string.h>

#include "store/restate/implied.h"
#include "store/restate/minimum.h"
#include "store/restate/shared.h"

/* A column with no AS is named by its text, so it must get its old name back. */
static sqlite3_stmt *with_names_of(sqlite3_stmt *original, struct buffer *sql)
{
	SCOPED(buffer_free) struct buffer numbers = { 0 };
	SCOPED(buffer_free) struct buffer names = { 0 };
	struct error ignored;

	for (int i = 0; i < sqlite3_column_count(original); i++) {
		sql_put(&numbers, "%s_%d", i ? ", " : "", i);
		sql_put(&names, "%s_%d AS \"%w\"", i ? ", " : "", i,
			sqlite3_column_name(original, i));
	}
	sql->size -= sql->data[sql->size - 1] == ';';
	return sql_prepare(sqlite3_db_handle(original), &ignored,
			   "WITH _quickened(%s) AS (%s\n) SELECT %s FROM _quickened",
			   buffer_text(&numbers), buffer_text(sql), buffer_text(&names));
}

static bool have_same_names(sqlite3_stmt *one, sqlite3_stmt *other)
{
	for (int i = 0; i < sqlite3_column_count(one); i++)
		if (strcmp(allocated((char *)sqlite3_column_name(one, i)),
			   allocated((char *)sqlite3_column_name(other, i))) != 0)
			return false;
	return true;
}

void restate_to_seek(sqlite3_stmt **statement)
{
	static void (*const passes[])(sqlite3 * db, const char *sql,
				      struct buffer *changed) = { implied_restate, shared_restate,
								  minimum_restate };
	sqlite3 *db = sqlite3_db_handle(*statement);
	SCOPED(buffer_free) struct buffer sql = { 0 };
	struct error ignored;

	/* A view or a table would keep the changed text. */
	if (!sqlite3_stmt_readonly(*statement))
		return;
	buffer_put_text(&sql, sqlite3_sql(*statement));
	for (size_t i = 0; i < ARRAY_SIZE(passes); i++) {
		struct buffer changed = { 0 };

		passes[i](db, buffer_text(&sql), &changed);
		buffer_free(&sql);
		sql = changed;
	}
	if (!strcmp(buffer_text(&sql), sqlite3_sql(*statement)))
		return;

	sqlite3_stmt *quick = sql_prepare(db, &ignored, "%s", buffer_text(&sql));

	if (quick && !have_same_names(quick, *statement)) {
		sqlite3_finalize(quick);
		quick = with_names_of(*statement, &sql);
	}
	if (quick) {
		sqlite3_finalize(*statement);
		*statement = quick;
	}
}
