/* What a trace holds: events and info. */
#include "analyze/commands/commands.h"
#include "analyze/options/options.h"
#include "formats/summary/summary.h"
#include "report/runner.h"

const struct command events_command = {
	"events",	    "[FILE]",	1,	   "How many events of each kind the trace holds",
	"events perf.data", run_report, IS_REPORT, { &name_option },
};

/* False if the input is a summary and @query reads more than that has. */
static bool has_tables_for(const struct session *session, const struct query *query)
{
	if (!summary_probe(session->input.head, session->input.head_size))
		return true;

	struct session trial;
	struct error ignored;
	bool has = session_start(&trial, session->call, &ignored) == 0 &&
		   session_need_query(&trial, query, &ignored) == 0 &&
		   summary_meets_needs(&trial.needs);

	session_close(&trial);
	return has;
}

/* Whether the command, given no options, would get past its own checks. */
static bool can_answer(struct session *session, const struct command *command)
{
	struct invocation plain = { .command = command }, *call = session->call;
	struct query query = { 0 };
	struct error ignored;

	session->call = &plain;
	sql_run(session->db, &ignored, "BEGIN");

	bool can = query_parse(&query, query_builtin_text(command->name), &plain, &ignored) == 0 &&
		   has_tables_for(session, &query) &&
		   report_write(session, &query, NULL, &ignored) == 0;

	sql_run(session->db, &ignored, "ROLLBACK");
	session->call = call;
	query_free(&query);
	return can;
}

static int set_answerable(struct session *session, struct error *err)
{
	struct buffer lists[2] = { { 0 } };
	int status = 0;

	for (const struct command *const *command = commands; *command; command++) {
		if (*command == &info_command || !query_builtin_text((*command)->name))
			continue;

		struct buffer *list = &lists[can_answer(session, *command)];

		buffer_printf(list, "%s%s", list->size ? ", " : "", (*command)->name);
	}
	for (size_t can = 0; can < ARRAY_SIZE(lists); can++) {
		const char *text = arena_strdup(&session->call->arena, buffer_text(&lists[can]));

		if (lists[can].size)
			status |= parameter_set(session->call, can ? "answers" : "cannot_answer",
						text_cell(text), err);
		buffer_free(&lists[can]);
	}
	return status;
}

static int run_info(struct invocation *call, struct error *err)
{
	struct query query = { 0 };
	struct session session;
	int status = session_start(&session, call, err);
	const char *text = status == 0 ? report_text(call, err) : NULL;

	status = text ? report_parse(&query, text, call, err) : -1;
	if (status == 0)
		status = session_need_query(&session, &query, err);
	/* What the checks of `counters` read, and no other report needs. */
	if (status == 0 && !needs_add(&session.needs, "counter_types"))
		status = error_no_memory(err);
	if (status == 0)
		status = session_open(&session, NULL, err);
	if (status == 0)
		status = set_answerable(&session, err);
	if (status == 0)
		status = report_deliver(&session, &query, err);
	session_close(&session);
	query_free(&query);
	return status;
}

const struct command info_command = {
	"info",
	"[FILE]",
	1,
	"The trace's host, kernel, span and losses, and the reports it can answer",
	"info trace.dat",
	run_info,
	READS_TRACE | WRITES_ROWS | RUNS_QUERY,
	{ NULL },
};
