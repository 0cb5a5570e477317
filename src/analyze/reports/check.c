/* The driver of check.sql gives it the budget as a table, and makes a status of its verdicts. */
#include "analyze/io/report.h"
#include "analyze/options/budget.h"
#include "analyze/options/subjects.h"
#include "analyze/reports/report_command.h"

/* Asks for the distributions that the limits speak of. */
static void prepare(struct invocation *call, const struct budget *budget)
{
	SCOPED(buffer_free) struct buffer percents = { 0 };
	bool runtime = false, delay = false;

	for (size_t i = 0; i < budget->count; i++) {
		const struct class_limit *limit = &budget->items[i];

		if (!limit->class)
			continue;
		subjects_add(call, limit->class);
		runtime |= !strcmp(limit->metric, "runtime");
		delay |= !strcmp(limit->metric, "delay");
		if (limit->percent)
			buffer_printf(&percents, "%s,", limit->percent);
	}
	subjects_prepare(call, runtime, delay, arena_strdup(&call->arena, buffer_text(&percents)));
}

static int store_limits(sqlite3 *db, const struct budget *budget, struct error *err)
{
	int percentiles = 0;

	if (sql_run(db, err,
		    "CREATE TEMP TABLE limits (line INTEGER PRIMARY KEY, text, class, name, "
		    "metric, statistic, percentile, operator, bound NUMERIC)") < 0)
		return -1;
	for (size_t i = 0; i < budget->count; i++) {
		const struct class_limit *limit = &budget->items[i];

		if (sql_run(db, err,
			    "INSERT INTO limits VALUES (%u, %Q, %Q, %Q, %Q, %Q, %d, %Q, %.15g)",
			    limit->line, limit->text, limit->class, limit->name, limit->metric,
			    limit->statistic, percentiles, limit->comparison, limit->bound) < 0)
			return -1;
		percentiles += limit->percent != NULL;
	}
	return 0;
}

/* A limit that could not be checked outweighs a breach. */
static int outcome(sqlite3 *db, const char *path, struct error *err)
{
	SCOPED_STATEMENT *worst =
		sql_prepare(db, err,
			    "SELECT line, problem FROM verdicts WHERE verdict <> 'pass' "
			    "ORDER BY problem IS NULL, line");
	int status = sql_step(worst, err);

	if (status > 0 && sql_text(worst, 1))
		return error_set(err, "%s: line %s: %s", path, sql_text(worst, 0),
				 sql_text(worst, 1));
	return status > 0 ? CHECK_BREACHED : status;
}

static int run_check(struct invocation *call, struct error *err)
{
	if (!call->operands.count)
		return error_usage(err, "check takes a budget, as in: check BUDGET FILE");

	const char *path = call->operands.items[0];
	SCOPED(scoped_free) struct budget budget = { 0 };
	SCOPED(session_close) struct session session = session_of(call);

	/* What is left is the input. */
	call->operands.items[0] = call->operands.items[--call->operands.count];
	if (budget_read(&budget, path, &call->arena, err) < 0)
		return -1;
	prepare(call, &budget);
	if (report_open(&session, report_text(call, err), err) < 0 ||
	    store_limits(session.db, &budget, err) < 0 || report_deliver(&session, err) < 0)
		return -1;
	return outcome(session.db, path, err);
}

const struct command check_driver = {
	.operands = "BUDGET [FILE]",
	.most_operands = 2,
	.run = run_check,
};
