#include "analyze/fleet/headlines.h"

#include "analyze/io/report.h"
#include "report/statement.h"
#include "store/functions/functions.h"

#define HEADLINE_COLUMNS "(measure, value, unit, least, subject)"

static int run_section_sql(struct session *session, const struct section *section,
			   const char *before, struct error *err)
{
	struct section whole = *section;
	SCOPED_STATEMENT *statement = NULL;

	whole.sql = arena_printf(&session->call->arena, "%s %s", before, section->sql);

	const char *sql = whole.sql;

	if (statement_prepare(session->db, &whole, &sql, &session->call->parameters, &statement,
			      err) < 0)
		return -1;
	return sql_step(statement, err);
}

/* Fills own_headlines. Their SQL may read the report's first rows as `reported`. */
static int gather(struct session *session, struct error *err)
{
	const struct section *rows = NULL;
	int status = 0;

	for (size_t i = 0; status == 0 && i < session->query.sections.count; i++) {
		const struct section *section = &session->query.sections.items[i];

		if (section->kind == SECTION_ROWS && !rows)
			rows = section;
		if (section->kind != SECTION_HEADLINE)
			continue;
		if (rows && sql_find_name(section->sql, "reported"))
			status = run_section_sql(
				session, rows, "CREATE TEMP TABLE IF NOT EXISTS reported AS", err);
		if (status == 0)
			status =
				run_section_sql(session, section, "INSERT INTO own_headlines", err);
	}
	return status;
}

static int put_insertions(struct session *session, struct buffer *sql, struct error *err)
{
	SCOPED(query_free) struct query scale = { 0 };
	struct runner runner = report_runner(session, NULL);

	if (query_parse(&scale, query_builtin_text("parts/scale"), runner.parameters, err) < 0 ||
	    runner_run(&runner, &scale, err) < 0 ||
	    sql_run(session->db, err, "CREATE TEMP TABLE own_headlines " HEADLINE_COLUMNS) < 0 ||
	    gather(session, err) < 0 ||
	    sql_run(session->db, err, "INSERT INTO own_headlines SELECT * FROM cover_headlines") <
		    0)
		return -1;

	SCOPED(buffer_free) struct buffer values = { 0 };
	SCOPED_STATEMENT *rows = sql_prepare(
		session->db, err, "SELECT %Q, unseen_percent, h.* FROM own_headlines AS h, scale",
		session->call->one_of_several);

	if (sql_put_rows(&values, rows, err) < 0)
		return -1;
	if (values.size)
		sql_put(sql, "INSERT INTO headlines VALUES %s", buffer_text(&values));
	return 0;
}

int headlines_send(struct session *session, struct error *err)
{
	SCOPED(buffer_free) struct buffer sql = { 0 };

	buffer_put_text(&sql, ";");
	if (parameter_is_on(session->call, "text") && put_insertions(session, &sql, err) < 0)
		return error_prefix(err, "headline");
	return write_all(session->call->headlines_fd, sql.data, sql.size, err);
}

sqlite3 *headlines_open(void)
{
	sqlite3 *db = sql_open_memory();
	struct error ignored;

	functions_register(db, NULL);
	sql_run(db, &ignored,
		"CREATE TABLE headlines (trace, unseen_percent, measure, value, unit, least, "
		"subject); CREATE TABLE skipped (trace)");
	return db;
}

int headlines_take(sqlite3 *db, const struct file *reply, struct error *err)
{
	SCOPED(buffer_free) struct buffer sql = { 0 };

	return file_read_block(reply, 0, reply->size, &sql, err) < 0
		       ? -1
		       : sql_run(db, err, "%s", buffer_text(&sql));
}

int headlines_skip(sqlite3 *db, const char *trace, struct error *err)
{
	return sql_run(db, err, "INSERT INTO skipped VALUES (%Q)", trace);
}

int headlines_compare(sqlite3 *db, struct sink *sink, struct error *err)
{
	static const struct parameters none;
	SCOPED(query_free) struct query query = { 0 };
	SCOPED(filters_free) struct filters filters = { 0 };
	const struct runner runner = {
		.db = db, .parameters = &none, .filters = &filters, .sink = sink
	};

	return query_parse(&query, query_builtin_text("parts/compare-traces"), &none, err) < 0
		       ? -1
		       : runner_run(&runner, &query, err);
}
