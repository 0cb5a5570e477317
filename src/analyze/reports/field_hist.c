/* SQL cannot choose a table or a column by a parameter, so this makes a view of the chosen field.
 */
#include "analyze/reports/field_hist.h"

#include <strings.h>

#include "analyze/io/report.h"
#include "base/suggest.h"

/* Gives the row of @rows whose first column is @typed, or else explains that there is no such
 * @kind. */
static int find_row(sqlite3_stmt *rows, const char *typed, const char *kind, struct arena *arena,
		    struct error *err)
{
	struct suggestion suggestion = { .typed = typed };
	int status;

	while ((status = sql_step(rows, err)) > 0 && strcasecmp(sql_text(rows, 0), typed) != 0)
		suggestion_offer(&suggestion, arena_strdup(arena, sql_text(rows, 0)));
	if (status == 0)
		suggestion_explain(&suggestion, kind, err);
	buffer_free(&suggestion.all);
	return status > 0 ? 0 : -1;
}

static int make_view(struct session *session, const char *event, const char *field,
		     struct error *err)
{
	struct invocation *call = session->call;
	const char *colon = strchr(event, ':');
	/* A text trace may not know the system, and then any will do. */
	SCOPED_STATEMENT *events = sql_prepare(
		session->db, err,
		"SELECT CASE WHEN %d THEN name WHEN system IS NULL AND name = %Q THEN %Q ELSE "
		"event END "
		"AS typed, min(table_name), count(*), group_concat(event, ' or ') FROM event_types "
		"WHERE typed NOT NULL GROUP BY 1",
		!colon, colon ? colon + 1 : event, event);

	if (!events || find_row(events, event, "event", &call->arena, err) < 0)
		return -1;
	if (sql_integer(events, 2) > 1)
		return error_set(err, "%s could be %s", event, sql_text(events, 3));

	SCOPED_STATEMENT *fields =
		sql_prepare(session->db, err,
			    "SELECT name FROM pragma_table_info(%Q, 'main') "
			    "WHERE type = 'INTEGER' AND name NOT GLOB 'common_*' AND name <> 'ts'",
			    sql_text(events, 1));

	if (!fields || find_row(fields, field, "numeric field", &call->arena, err) < 0)
		return error_prefix(err, "%s", event);
	parameter_set(call, "field_event",
		      text_cell(arena_strdup(&call->arena, sql_text(events, 3))));
	parameter_set(call, "field_name",
		      text_cell(arena_strdup(&call->arena, sql_text(fields, 0))));
	return sql_run(session->db, err,
		       "CREATE TEMP VIEW field_values (value, ts, cpu, task, seq) AS "
		       "SELECT \"%w\", ts, common_cpu, common_task, common_seq FROM main.\"%w\"",
		       sql_text(fields, 0), sql_text(events, 1));
}

static int check_options(const struct invocation *call, struct error *err)
{
	static const char *const of_classes[] = { "kwork", "name", "delay",   "metric",
						  "merge", "top",  "raise",   "pair",
						  "sort",  "live", "use_bpf", "query_file" };

	for (size_t i = 0; i < ARRAY_SIZE(of_classes); i++)
		if (parameter_find(call, of_classes[i]))
			return error_usage(err,
					   "--field reads a recorded event and not a class, so "
					   "it can be narrowed only by --time, -C, -p and -t");
	return 0;
}

int run_field_hist(struct invocation *call, struct error *err)
{
	SCOPED(session_close) struct session session = session_of(call);
	char *event = arena_strdup(&call->arena, parameter_text(call, "field"));
	char *dot = strrchr(event, '.');

	if (!dot || dot == event || !dot[1])
		return error_usage(err, "--field takes EVENT.FIELD, such as block_rq_issue.bytes");
	*dot = '\0';
	if (check_options(call, err) < 0 ||
	    report_start(&session, query_builtin_text("spreads/field-hist"), err) < 0)
		return -1;
	session_need_event(&session, event);
	if (session_open(&session, NULL, err) < 0)
		return -1;
	if (make_view(&session, event, dot + 1, err) < 0)
		return error_prefix(err, "--field");
	return report_deliver(&session, err);
}
