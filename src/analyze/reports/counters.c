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

/* The sections before the one with the mark make chosen_counters, so they are run and taken out. */
static int fill_in_columns(struct session *session, struct error *err)
{
	struct query *query = &session->query;
	size_t count = query->sections.count;
	struct section *sections = query->sections.items;
	SCOPED(buffer_free) struct buffer columns = { 0 };
	const char *mark = NULL;
	size_t at = 0;

	while (at < count && !(mark = strstr(sections[at].sql, COLUMNS_MARK)))
		at++;
	if (!mark)
		return 0;
	query->sections.count = at;
	if (report_write(session, NULL, err) < 0)
		return -1;
	query->sections.count = count - at;
	memmove(sections, sections + at, (count - at) * sizeof(*sections));

	SCOPED_STATEMENT *rows = sql_prepare(session->db, err, "%s", COLUMNS_QUERY);
	int status;

	while ((status = sql_step(rows, err)) > 0)
		buffer_put_text(&columns, sql_text(rows, 0));
	sections->sql = arena_printf(&query->arena, "%.*s%s%s", (int)(mark - sections->sql),
				     sections->sql, buffer_text(&columns), mark);
	return status;
}

static int run_counters(struct invocation *call, struct error *err)
{
	SCOPED(session_close) struct session session = session_of(call);
	const char *by = parameter_text(call, "by");
	int modes = !!by + parameter_is_on(call, "interval") + parameter_is_on(call, "samples");

	if (modes > 1)
		return error_usage(err, "give only one of --by, --interval and --samples");
	if (!by && parameter_find(call, "top"))
		return error_usage(err, "--top needs --by");
	parameter_set(call, arena_printf(&call->arena, "by_%s", by ?: "nothing"), integer_cell(1));
	if (report_open(&session, report_text(call, err), err) < 0 ||
	    fill_in_columns(&session, err) < 0)
		return -1;
	return report_deliver(&session, err);
}

const struct command counters_driver = { .run = run_counters };
