/*
 * The driver of check.sql gives it the budget as a table, and makes a status of its verdicts.
 *
 * A limit with cpu= or tid= is judged as if -C or -t had been given, and one with dev= sees only
 * that device. So the query first runs in silence once for each such scope, and its last run adds
 * those verdicts to those on the other limits.
 */
#include "analyze/io/report.h"
#include "analyze/options/budget.h"
#include "analyze/options/options.h"
#include "analyze/options/subjects.h"
#include "analyze/reports/known_names.h"
#include "analyze/reports/report_command.h"

static bool is_scoped(const struct class_limit *limit)
{
	return limit->cpus || limit->tids || limit->device;
}

static bool have_same_scope(const struct class_limit *a, const struct class_limit *b)
{
	return !strcmp(a->cpus ?: "", b->cpus ?: "") && !strcmp(a->tids ?: "", b->tids ?: "") &&
	       !strcmp(a->device ?: "", b->device ?: "");
}

static bool names_function(const struct class_limit *limit)
{
	return limit->class && class_runs_functions(class_find(limit->class)) &&
	       strcmp(limit->name, ANY_NAME) != 0;
}

/* Asks for the distributions that the limits speak of. */
static void prepare(struct invocation *call, const struct budget *budget)
{
	SCOPED(buffer_free) struct buffer percents = { 0 };
	bool runtime = false, delay = false;

	for (size_t i = 0; i < budget->count; i++) {
		const struct class_limit *limit = &budget->items[i];

		if (is_scoped(limit))
			parameter_set(call, "has_scopes", integer_cell(1));
		if (names_function(limit))
			parameter_set(call, "of_functions", integer_cell(1));
		if (!limit->class)
			continue;
		subjects_add(call, limit->class);
		runtime |= !strcmp(limit->metric, "runtime");
		delay |= !strcmp(limit->metric, "delay");
		if (is_task_metric(limit->metric))
			subjects_add_task_metric(call, limit->metric);
		if (limit->percent)
			buffer_printf(&percents, "%s,", limit->percent);
	}
	subjects_prepare(call, runtime, delay, arena_strdup(&call->arena, buffer_text(&percents)));
}

/* Stores the limits that have the same scope as @scope. */
static int store_limits(sqlite3 *db, const struct budget *budget, const struct class_limit *scope,
			struct error *err)
{
	int percentiles = 0;

	if (sql_run(db, err,
		    "CREATE TEMP TABLE limits (line INTEGER PRIMARY KEY, text, class, name, "
		    "metric, statistic, percentile, operator, bound NUMERIC, is_scoped, known_by, "
		    "is_function)") < 0)
		return -1;
	for (size_t i = 0; i < budget->count; i++) {
		const struct class_limit *limit = &budget->items[i];
		const char *known_by =
			limit->class ? known_name_event(class_find(limit->class), limit->name)
				     : NULL;

		if (have_same_scope(limit, scope) &&
		    sql_run(db, err,
			    "INSERT INTO limits VALUES (%u, %Q, %Q, %Q, %Q, %Q, %d, %Q, %.15g, %d, "
			    "%Q, %d)",
			    limit->line, limit->text, limit->class, limit->name, limit->metric,
			    limit->statistic, percentiles, limit->comparison, limit->bound,
			    is_scoped(limit), known_by, names_function(limit)) < 0)
			return -1;
		percentiles += limit->percent != NULL;
	}
	return 0;
}

/* Keeps only those CPUs of the session's selection that are also in @list. */
static int narrow_cpus(struct session *session, const char *list, struct error *err)
{
	struct selection narrower = session->call->selection;
	struct cpu_list *both = arena_alloc(&session->call->arena, sizeof(*both)), named;

	parse_cpu_list(list, &named);
	both->highest = -1;
	for (int cpu = 0; cpu <= named.highest; cpu++)
		if (cpu_list_has(&named, cpu) && selection_has_cpu(&narrower, cpu))
			cpu_list_add(both, cpu);
	narrower.cpus = both;
	return session_move_window(session, &narrower, err);
}

/* Appends the rows of the table verdicts to @values, as the rows of a VALUES clause. */
static int keep_verdicts(sqlite3 *db, struct buffer *values, struct error *err)
{
	SCOPED_STATEMENT *rows = sql_prepare(db, err, "SELECT * FROM verdicts");

	return sql_put_rows(values, rows, err);
}

/* The last run gives the notes and warnings, which are about the whole budget. */
static int take_only_errors(const struct runner *runner, enum section_kind kind, const char *text,
			    struct error *err)
{
	const struct session *session = runner->owner;

	return kind == SECTION_ERROR ? error_set(err, "%s: %s", session->input.name, text) : 0;
}

static int judge_scope(struct session *session, const struct budget *budget,
		       const struct class_limit *scope, struct buffer *values, struct error *err)
{
	struct invocation *call = session->call;
	const struct selection whole = call->selection;
	struct runner runner = report_runner(session, NULL);

	runner.take_message = take_only_errors;
	parameter_set(call, "device", text_cell(scope->device));
	if (sql_run(session->db, err, "SAVEPOINT scope") < 0 ||
	    (scope->tids && parse_ids_option(call, &tid_option, scope->tids, err) < 0) ||
	    (scope->cpus && narrow_cpus(session, scope->cpus, err) < 0) ||
	    store_limits(session->db, budget, scope, err) < 0 ||
	    runner_run(&runner, &session->query, err) < 0 ||
	    keep_verdicts(session->db, values, err) < 0)
		return -1;
	parameter_set(call, "tid", text_cell(NULL));
	parameter_set(call, "device", text_cell(NULL));
	call->selection = whole;
	if (database_roll_back(&session->database, "scope", err) < 0)
		return -1;
	return sql_run(session->db, err, "RELEASE scope");
}

/* Leaves the verdicts on the limits that have a scope in the table scoped_verdicts. */
static int judge_scopes(struct session *session, const struct budget *budget, struct error *err)
{
	SCOPED(buffer_free) struct buffer values = { 0 };

	for (size_t i = 0; i < budget->count; i++) {
		size_t first = 0;

		while (!have_same_scope(&budget->items[first], &budget->items[i]))
			first++;
		if (first == i && is_scoped(&budget->items[i]) &&
		    judge_scope(session, budget, &budget->items[i], &values, err) < 0)
			return -1;
	}
	if (!values.size)
		return 0;
	return sql_run(session->db, err, "CREATE TEMP TABLE scoped_verdicts AS VALUES %s",
		       buffer_text(&values));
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

	const char *text = report_text(call, err);
	const struct class_limit no_scope = { 0 };

	session.moves_window = parameter_is_on(call, "has_scopes");
	if (text && session.moves_window && !sql_mentions(text, "scoped_verdicts"))
		return error_set(
			err, "%s has cpu=, tid= or dev=, which this older copy of the query lacks",
			path);
	if (report_open(&session, text, err) < 0 || judge_scopes(&session, &budget, err) < 0)
		return -1;
	if (store_limits(session.db, &budget, &no_scope, err) < 0 ||
	    report_deliver(&session, err) < 0)
		return -1;
	return outcome(session.db, path, err);
}

const struct command check_driver = {
	.operands = "BUDGET [FILE]...",
	.most_operands = 2,
	.run = run_check,
};
