/* The driver of counters.sql gives --samples a column for each event, which SQL cannot do. */
#include "analyze/io/report.h"
#include "analyze/reports/report_command.h"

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

/* The sections before the one with the mark make chosen_counters, so they are run and taken out. */
static int fill_in_columns(struct session *session, struct error *err)
{
	struct query *query = &session->query;
	size_t count = query->sections.count;
	struct section *sections = query->sections.items;
	struct buffer columns = { 0 };
	const char *mark = NULL;
	size_t at = 0;

	while (at < count && !(mark = strstr(sections[at].sql, COLUMNS_MARK)))
		at++;
	if (!mark)
		return 0;
	query->sections.count = at;

	int status = report_write(session, NULL, err);

	query->sections.count = count - at;
	memmove(sections, sections + at, (count - at) * sizeof(*sections));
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
	int status = set_mode(call, err);
	struct session session;

	if (status != 0)
		return status;
	status = report_open(&session, call, report_text(call, err), err);
	if (status == 0)
		status = fill_in_columns(&session, err);
	if (status == 0)
		status = report_deliver(&session, err);
	session_close(&session);
	return status;
}

const struct command counters_driver = {

	.operands = "[FILE]",
	.most_operands = 1,
	.run = run_counters,
	.traits = IS_REPORT,
};
