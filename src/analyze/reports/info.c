/* The driver of info.sql finds out which reports the trace can answer. */
#include "analyze/commands/commands.h"
#include "analyze/io/report.h"
#include "analyze/reports/report_command.h"
#include "formats/summary/summary.h"

/* Gives false if the input is a summary, and @query reads more than a summary has. */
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

/* Tells whether the report, given no options, would get past its own checks. */
static bool can_answer(struct session *session, const struct command *report)
{
	static const struct parameters none;
	struct runner runner = report_runner(session, NULL);
	struct query query = { 0 };
	struct error ignored;

	runner.parameters = &none;
	runner.only_checks = true;
	sql_run(session->db, &ignored, "BEGIN");

	bool can = query_parse(&query, report->text, &none, &ignored) == 0 &&
		   has_tables_for(session, &query) && runner_run(&runner, &query, &ignored) == 0;

	sql_run(session->db, &ignored, "ROLLBACK");
	query_free(&query);
	return can;
}

static int set_answerable(struct session *session, struct error *err)
{
	struct buffer lists[2] = { { 0 } };
	int status = commands_list_builtin(session->call, err);

	for (size_t i = 0; i < session->call->commands.count; i++) {
		const struct command *command = session->call->commands.items[i];

		if (!command->text || command->run == info_driver.run)
			continue;

		struct buffer *list = &lists[can_answer(session, command)];

		buffer_printf(list, "%s%s", list->size ? ", " : "", command->name);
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
	struct session session;
	int status = report_start(&session, call, report_text(call, err), err);

	/* The checks of `counters` read this table, which no other report needs. */
	if (status == 0 && !needs_add(&session.needs, "counter_types"))
		status = error_no_memory(err);
	if (status == 0)
		status = session_open(&session, NULL, err);
	if (status == 0)
		status = set_answerable(&session, err);
	if (status == 0)
		status = report_deliver(&session, err);
	session_close(&session);
	return status;
}

const struct command info_driver = {

	.operands = "[FILE]",
	.most_operands = 1,
	.run = run_info,
	.traits = READS_TRACE | WRITES_ROWS | RUNS_QUERY,
};
