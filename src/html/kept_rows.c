#include "html/kept_rows.h"

#include "report/statement.h"

static int count_rows(sqlite3 *db, int64_t *count, struct error *err)
{
	SCOPED_STATEMENT *rows = sql_prepare(db, err, "SELECT count(*) FROM kept_rows");

	if (sql_step(rows, err) < 0)
		return -1;
	*count = sqlite3_column_int64(rows, 0);
	return 0;
}

/* This sorts as the page does: with no regard to case, and with ties in the report's order. */
static void spare_end(struct buffer *sql, const char *column, const char *direction)
{
	sql_put(sql,
		" AND rowid NOT IN (SELECT rowid FROM kept_rows WHERE \"%w\" NOT NULL "
		"ORDER BY \"%w\" COLLATE NOCASE %s, rowid LIMIT %d)",
		column, column, direction, ROWS_AT_EACH_END);
}

static int drop_middle_rows(sqlite3_stmt *report, struct error *err)
{
	SCOPED(buffer_free) struct buffer sql = { 0 };

	sql_put(&sql, "DELETE FROM kept_rows WHERE rowid > %d", ROWS_AT_EACH_END);
	for (int i = 0; i < sqlite3_column_count(report); i++) {
		const char *column = statement_column_name(report, i);

		/* Such a column serves only the layout of text. */
		if (column[0] == '_')
			continue;
		spare_end(&sql, column, "ASC");
		spare_end(&sql, column, "DESC");
	}
	return sql_run(sqlite3_db_handle(report), err, "%s", buffer_text(&sql));
}

int kept_rows_fill(sqlite3_stmt *report, struct row_counts *counts, struct error *err)
{
	sqlite3 *db = sqlite3_db_handle(report);
	char *select = sqlite3_expanded_sql(report);
	int status = sql_run(db, err, "CREATE TEMP TABLE kept_rows AS %s", select);

	sqlite3_free(select);
	if (status < 0 || count_rows(db, &counts->all, err) < 0 ||
	    (counts->all > MOST_WHOLE_ROWS && drop_middle_rows(report, err) < 0))
		return -1;
	return count_rows(db, &counts->kept, err);
}
