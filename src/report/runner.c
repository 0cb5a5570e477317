#include "report/runner.h"

#include "report/statement.h"

static bool has_column(sqlite3_stmt *statement, const char *name)
{
	for (int i = 0; i < sqlite3_column_count(statement); i++)
		if (!sqlite3_stricmp(sqlite3_column_name(statement, i), name))
			return true;
	return false;
}

/* A copy must have added no column to the @unedited statement, and dropped none that is shown. */
static bool columns_fit(sqlite3_stmt *copy, sqlite3_stmt *unedited, const struct layout *layout)
{
	for (int i = 0; i < sqlite3_column_count(copy); i++)
		if (sqlite3_column_name(copy, i)[0] != '_' &&
		    !has_column(unedited, sqlite3_column_name(copy, i)))
			return false;
	for (int i = 0; i < sqlite3_column_count(unedited); i++)
		if (layout_shows(layout, sqlite3_column_name(unedited, i)) &&
		    !has_column(copy, sqlite3_column_name(unedited, i)))
			return false;
	return true;
}

/* A user who edits the columns of a copy and leaves its layout alone wants to see those columns. */
static bool layout_fits(const struct runner *runner, const struct layout *layout,
			sqlite3_stmt *statement)
{
	bool fits = true;

	for (size_t i = 0; runner->originals && i < runner->originals->sections.count; i++) {
		const struct section *twin = &runner->originals->sections.items[i];
		sqlite3_stmt *unedited = NULL;

		if (twin->layout.row && !strcmp(twin->layout.row, layout->row) &&
		    sqlite3_prepare_v2(runner->db, twin->sql, -1, &unedited, NULL) == SQLITE_OK)
			fits = columns_fit(statement, unedited, layout);
		sqlite3_finalize(unedited);
	}
	return fits;
}

static int write_rows(const struct runner *runner, const struct section *section,
		      sqlite3_stmt *statement, struct error *err)
{
	const struct layout *layout = &section->layout;

	if (runner->style.format != ROWS_TEXT || !layout->row ||
	    !layout_fits(runner, layout, statement))
		layout = NULL;

	SCOPED_STATEMENT *narrow =
		section->is_plain ? NULL : statement_narrow(statement, runner->parameters, layout);
	int64_t count = statement_write_rows(narrow ?: statement, section, runner->parameters,
					     runner->sink, runner->style, layout, err);

	/* The rows must be out before any message that follows them. */
	if (sink_flush(runner->sink, err) < 0 || count < 0)
		return -1;
	if (!count && section->kind == SECTION_ROWS && runner->on_no_rows)
		runner->on_no_rows(runner);
	return 0;
}

static int run_statement(const struct runner *runner, const struct section *section,
			 sqlite3_stmt *statement, struct error *err)
{
	int status = 0;

	if (section->kind == SECTION_ROWS && runner->take_rows)
		return runner->take_rows(runner->context, section, statement, err);
	if (section->kind == SECTION_ROWS || section->kind == SECTION_TEXT)
		return write_rows(runner, section, statement, err);
	while (status == 0 && (status = sql_step(statement, err)) > 0) {
		const char *text = section->kind == SECTION_SETUP ? NULL : sql_text(statement, 0);

		status = text ? runner->take_message(runner, section->kind, text, err) : 0;
	}
	return status;
}

/* SQLite says no more than this of a sum() that passes 2^63. */
#define OVERFLOW_MESSAGE "integer overflow"

static void explain_overflow(sqlite3 *db, struct error *err)
{
	struct error ignored;
	SCOPED_STATEMENT *advice = sql_prepare(
		db, &ignored,
		"SELECT printf('the trace spans %%s, so a sum over its CPUs or tasks may pass 2^63 "
		"ns. Choose a part with --time, or in SQL use wide_sum()', iif(ns < 1e17, "
		"format_duration(ns), printf('%%.0f years', ns / 3.15576e16))) "
		"FROM (SELECT %s - %s AS ns) "
		"WHERE 1.0 * ns * ((SELECT count(*) FROM tasks) + (SELECT count(*) FROM cpus)) > "
		"9e18",
		SQL_META("last_ns"), SQL_META("first_ns"));

	if (sql_step(advice, &ignored) > 0)
		error_format(err, OVERFLOW_MESSAGE "; %s", sql_text(advice, 0));
}

static int run_section(const struct runner *runner, const struct section *section,
		       struct error *err)
{
	const char *sql = section->sql;
	int status = 0;

	if (section->if_table && !sql_can_read(runner->db, section->if_table))
		return 0;
	while (status == 0 && *sql) {
		sqlite3_stmt *statement;

		status = statement_prepare(runner->db, section, &sql, runner->parameters,
					   &statement, err);
		if (statement)
			status = run_statement(runner, section, statement, err);
		sqlite3_finalize(statement);
	}
	if (status < 0 && !strcmp(err->message, OVERFLOW_MESSAGE))
		explain_overflow(runner->db, err);
	return status < 0 && section->path ? error_prefix(err, "%s", section->path) : status;
}

static bool is_wanted(const struct runner *runner, enum section_kind kind)
{
	if (kind == SECTION_HEADLINE)
		return false;
	if (runner->only_checks)
		return kind == SECTION_ERROR || kind == SECTION_SETUP;
	if (runner->take_rows)
		return kind != SECTION_TEXT;
	return runner->sink || (kind != SECTION_ROWS && kind != SECTION_TEXT);
}

int runner_run(const struct runner *runner, const struct query *query, struct error *err)
{
	const struct section *sections = query->sections.items;
	size_t count = query->sections.count;
	int status = filters_read(runner->filters, runner->db, runner->parameters,
				  query->default_classes, err);

	while (runner->only_checks && count && sections[count - 1].kind != SECTION_ERROR)
		count--;
	for (size_t i = 0; status == 0 && i < count; i++)
		if (is_wanted(runner, sections[i].kind))
			status = run_section(runner, &sections[i], err);
	return status;
}
