/* The driver of diff.sql sums up trace A, and runs the report on trace B with that summary. */
#include "analyze/io/report.h"
#include "analyze/options/subjects.h"
#include "analyze/reports/report_command.h"
#include "analyze/time/time_options.h"
#include "catalog/limit.h"

static int open_side(struct session *session, const char *path, const char *text, struct error *err)
{
	session->is_one_of_several = true;
	return report_start(session, text, err) < 0 ? -1 : session_open(session, path, err);
}

/* Sets the parameter @name to the one JSON value in @table. */
static int keep_json(struct session *session, const char *table, const char *name,
		     struct error *err)
{
	struct invocation *call = session->call;
	SCOPED_STATEMENT *row = sql_prepare(session->db, err, "SELECT json FROM %s", table);

	if (sql_step(row, err) < 0)
		return -1;
	parameter_set(call, name, text_cell(arena_strdup(&call->arena, sql_text(row, 0))));
	return 0;
}

static int copy_figures(sqlite3 *to, sqlite3 *from, const char *table, struct error *err)
{
	SCOPED_STATEMENT *rows = sql_prepare(from, err, "SELECT * FROM %s", table);

	return sql_store_rows(to, "figures_of_a", rows, err);
}

/*
 * Leaves what the report @text takes of trace A in parameters, and in the table figures_of_a of
 * @keeper. So A and its temporary files are gone before B is read.
 */
static int sum_up_a(struct invocation *call, const char *path, const char *text, sqlite3 *keeper,
		    struct error *err)
{
	SCOPED(session_close) struct session session = session_of(call);
	bool takes_one_value = sql_mentions(text, "profile_a");
	const char *part = takes_one_value ? "parts/profile" : "spreads/profile";

	if (open_side(&session, path, query_builtin_text(part), err) < 0 ||
	    report_write(&session, NULL, err) < 0 ||
	    keep_json(&session, "outline", "outline_a", err) < 0 ||
	    (takes_one_value && keep_json(&session, "profile", "profile_a", err) < 0))
		return -1;
	return copy_figures(keeper, session.db, "own_figures", err);
}

/* The window is tried at once, so that a slip in it shows before A has been read. */
static int parse_window_b(struct invocation *call, const struct option_spec *option,
			  const char *text, struct error *err)
{
	SCOPED(invocation_free) struct invocation trial = { 0 };

	parameter_set(call, option->name, text_cell(text));
	return invocation_select_window(&trial, option->name, text, err);
}

static int turn_to_b(struct invocation *call, struct error *err)
{
	const char *window = parameter_text(call, "time_b");
	const char *kallsyms = parameter_text(call, "kallsyms_b");

	if (kallsyms) {
		parameter_set(call, "kallsyms", text_cell(kallsyms));
		parameter_set(call, "vmlinux", text_cell(NULL));
	}
	return window ? invocation_select_window(call, "time-b", window, err) : 0;
}

/* The metrics that only tasks have would bury the rest, so they come only if -k names the class. */
static int choose_figures(struct invocation *call, struct error *err)
{
	const char *metric = parameter_text(call, "metric");

	if (metric && subjects_choose_metric(call, metric, err) < 0)
		return -1;

	const struct class_list named = subjects_chosen(call);

	if (!named.count) {
		if (parse_subjects_option(call, NULL, "all", err) < 0)
			return -1;
	} else if (!metric && class_list_has_kind(&named, KIND_TASK) &&
		   !parameter_is_on(call, "all_classes")) {
		for (const char *const *each = task_metrics; *each; each++)
			subjects_add_task_metric(call, *each);
	}
	subjects_prepare(call, !metric || !strcmp(metric, "runtime"),
			 !metric || !strcmp(metric, "delay"), "99");
	return 0;
}

static int run_diff(struct invocation *call, struct error *err)
{
	if (call->operands.count != 2 || parameter_find(call, "input"))
		return error_usage(err, "diff takes two traces or databases, as in: diff A B");

	const char *a = call->operands.items[0], *b = call->operands.items[1];
	const char *text = report_text(call, err);
	struct cell sort = text_cell(parameter_text(call, "sort"));
	SCOPED(session_close) struct session session = session_of(call);
	SCOPED(sql_close) sqlite3 *keeper = sql_open_memory();

	if (!strcmp(a, "-") && !strcmp(b, "-"))
		return error_usage(err, "only one of the two can be standard input");
	if (!text || choose_figures(call, err) < 0)
		return -1;
	parameter_set(call, "portable_names", integer_cell(1));
	parameter_set(call, "name_a", text_cell(a));
	parameter_set(call, "name_b", text_cell(b));
	/* The keys of -s are those of diff.sql, which the profile does not know. */
	parameter_set(call, "sort", text_cell(NULL));
	if (sum_up_a(call, a, text, keeper, err) < 0)
		return -1;
	parameter_set(call, "sort", sort);
	if (turn_to_b(call, err) < 0 || open_side(&session, b, text, err) < 0 ||
	    copy_figures(session.db, keeper, "figures_of_a", err) < 0)
		return -1;
	return report_deliver(&session, err);
}

const struct command diff_driver = {
	.operands = "A B",
	.most_operands = 2,
	.run = run_diff,
	.options = {
		OPTION("time-b", 0, "START,END", parse_window_b, "B's window, in place of --time"),
		OPTION("kallsyms-b", 0, "FILE", NULL, "B's symbols, in place of --kallsyms"),
	},
};
