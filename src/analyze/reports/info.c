/* The driver of info.sql finds out which reports the trace can answer. */
#include "analyze/commands/commands.h"
#include "analyze/io/report.h"
#include "analyze/reports/report_command.h"
#include "formats/summary/summary.h"

/* Gives false if the input is a summary, and @query reads more than a summary has. */
static bool has_tables_for(const struct session *session, const struct query *query)
{
	SCOPED(session_close) struct session trial = session_of(session->call);

	if (!summary_probe(session->input.head, session->input.head_size))
		return true;
	session_need_query(&trial, query);
	return summary_meets_needs(&trial.needs);
}

/* Tells whether the report, given no options, would get past its own checks. */
static bool can_answer(struct session *session, const struct command *report)
{
	static const struct parameters none;
	struct runner runner = report_runner(session, NULL);
	SCOPED(query_free) struct query query = { 0 };
	struct error ignored;

	runner.parameters = &none;
	runner.only_checks = true;
	sql_run(session->db, &ignored, "SAVEPOINT trial");

	bool can = query_parse(&query, report->text, &none, &ignored) == 0 &&
		   has_tables_for(session, &query) && runner_run(&runner, &query, &ignored) == 0;

	database_roll_back(&session->database, "trial", &ignored);
	sql_run(session->db, &ignored, "RELEASE trial");
	return can;
}

static int run_info(struct invocation *call, struct error *err)
{
	SCOPED(session_close) struct session session = session_of(call);

	if (report_start(&session, report_text(call, err), err) < 0)
		return -1;
	/* The checks of `counters` read this table, which no other report needs. */
	needs_add(&session.needs, "counter_types");
	if (session_open(&session, NULL, err) < 0 || commands_list_builtin(call, err) < 0)
		return -1;
	for (size_t i = 0; i < call->commands.count; i++) {
		const struct command *command = call->commands.items[i];

		if (!command->text || command->run == run_info)
			continue;

		const char *list = can_answer(&session, command) ? "answers" : "cannot_answer";
		const char *earlier = parameter_text(call, list);
		const char *names =
			earlier ? arena_printf(&call->arena, "%s, %s", earlier, command->name)
				: command->name;

		parameter_set(call, list, text_cell(names));
	}
	return report_deliver(&session, err);
}

const struct command info_driver = {
	.run = run_info,
	.traits = READS_TRACE | WRITES_ROWS | RUNS_QUERY,
};
