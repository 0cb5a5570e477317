/* counters: a report, but --samples needs a column for each event, which SQL cannot make. */
#include "analyze/commands/commands.h"
#include "analyze/options/event_option.h"
#include "analyze/options/options.h"
#include "report/runner.h"

#define COLUMNS_MARK "/*counts*/"

/* Gives each column's SQL. A name that is taken gets the event's number. */
#define COLUMNS_QUERY                                                                              \
	"SELECT printf(', (SELECT sum(value) FROM counter_facts WHERE id BETWEEN first_count AND " \
	"last_count AND event = %d) AS \"%w\"', id, ltrim(event, '_') || iif(EXISTS (SELECT 1 "    \
	"FROM chosen_counters AS o WHERE o.event = c.event AND o.id < c.id), '#' || id, '')) "     \
	"FROM chosen_counters AS c ORDER BY id"

static int put_count_columns(struct session *session, struct buffer *columns, struct error *err)
{
	sqlite3_stmt *rows = sql_prepare(session->db, err, "%s", COLUMNS_QUERY);
	int status = rows ? 1 : -1;

	while (status > 0 && (status = sql_step(rows, err)) > 0)
		buffer_put_text(columns, sql_text(rows, 0));
	sqlite3_finalize(rows);
	return status < 0 ? -1 : buffer_check(columns, err);
}

/* Runs the sections before the one with the mark, since they make chosen_counters. */
static int fill_in_columns(struct session *session, struct query *query, struct error *err)
{
	struct section *sections = query->sections.items;
	struct buffer columns = { 0 };
	const char *mark = NULL;
	size_t at = 0;

	while (at < query->sections.count && !(mark = strstr(sections[at].sql, COLUMNS_MARK)))
		at++;
	if (!mark)
		return 0;

	int status = report_run_first(session, query, at, err);

	if (status == 0)
		status = put_count_columns(session, &columns, err);
	if (status == 0 &&
	    !(sections->sql = arena_printf(&query->arena, "%.*s%s%s", (int)(mark - sections->sql),
					   sections->sql, buffer_text(&columns), mark)))
		status = error_no_memory(err);
	buffer_free(&columns);
	return status;
}

static int set_mode(struct invocation *call, struct error *err)
{
	const char *by = parameter_text(call, "by");
	const char *mode = arena_printf(&call->arena, "by_%s", by ? by : "nothing");
	int modes = !!by + parameter_is_on(call, "interval") + parameter_is_on(call, "samples");

	if (modes > 1)
		return usage_error(err, "give only one of --by, --interval and --samples");
	if (!by && parameter_find(call, "top"))
		return usage_error(err, "--top needs --by");
	if (!mode)
		return error_no_memory(err);
	return parameter_set(call, mode, integer_cell(1), err);
}

static int run_counters(struct invocation *call, struct error *err)
{
	const char *text = report_text(call, err);
	int status = text ? set_mode(call, err) : -1;
	struct query query = { 0 };
	struct session session;

	if (status != 0)
		return status;
	status = report_open(&session, &query, text, call, err);
	if (status == 0)
		status = fill_in_columns(&session, &query, err);
	if (status == 0)
		status = report_deliver(&session, &query, err);
	session_close(&session);
	query_free(&query);
	return status;
}

const struct command counters_command = {
	"counters",
	"[FILE]",
	1,
	"Totals of hardware and software counters, with IPC and miss rates",
	"counters --by task -e cycles,instructions perf.data",
	run_counters,
	IS_REPORT,
	{
		OPTION("by", 0, "task|cpu|symbol", parse_choice_option, "totals for each of these"),
		OPTION("interval", 0, "SECONDS", parse_seconds_option,
		       "totals for each interval of this length"),
		OPTION("samples", 0, NULL, NULL,
		       "one row for each sample, with a column for each counter"),
		OPTION("top", 'T', "ROWS", parse_count_option,
		       "with --by, only this many tasks, CPUs or symbols"),
		&event_option,
		&name_option,
		&pid_option,
		&tid_option,
	},
};
