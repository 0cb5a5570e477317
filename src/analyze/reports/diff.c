/* The driver of diff.sql sums up trace A, and runs the report on trace B with that summary. */
#include "analyze/io/report.h"
#include "analyze/options/subjects.h"
#include "analyze/reports/report_command.h"

static int set_copy(struct invocation *call, const char *name, const char *text, struct error *err)
{
	const char *copy = text ? arena_strdup(&call->arena, text) : NULL;

	return copy ? parameter_set(call, name, text_cell(copy), err) : error_no_memory(err);
}

/* Leaves what parts/profile makes of the open trace in the parameter profile_a. */
static int keep_profile(struct session *session, struct error *err)
{
	if (report_write(session, NULL, err) < 0)
		return -1;

	sqlite3_stmt *profile = sql_prepare(session->db, err, "SELECT json FROM profile");
	int status = profile ? sql_step(profile, err) : -1;

	if (status >= 0)
		status = set_copy(session->call, "profile_a", sql_text(profile, 0), err);
	sqlite3_finalize(profile);
	return status;
}

static int run_side(struct invocation *call, const char *path, const char *text,
		    int (*use)(struct session *session, struct error *err), struct error *err)
{
	struct session session;
	int status = report_start(&session, call, text, err);

	session.is_one_of_several = true;
	if (status == 0)
		status = session_open(&session, path, err);
	if (status == 0)
		status = use(&session, err);
	session_close(&session);
	return status;
}

static int select_window(struct invocation *call, const char *text, struct error *err)
{
	const struct option_spec *option;
	int status = 0;

	for (size_t at = 0; (option = next_option(call->command, &at));)
		if (!strcmp(option->name, "time"))
			status = option->parse(call, option, text, err);
	return status == 0 ? invocation_set_window(call, err) : status;
}

/* The window is tried at once, so that a slip in it shows before A has been read. */
static int parse_window_b(struct invocation *call, const struct option_spec *option,
			  const char *text, struct error *err)
{
	struct invocation trial = { .command = call->command };
	int status = select_window(&trial, text, err);

	invocation_free(&trial);
	return status != 0 ? status : parameter_set(call, option->name, text_cell(text), err);
}

static int turn_to_b(struct invocation *call, struct error *err)
{
	const char *window = parameter_text(call, "time_b");
	const char *kallsyms = parameter_text(call, "kallsyms_b");

	if (kallsyms && (parameter_set(call, "kallsyms", text_cell(kallsyms), err) < 0 ||
			 parameter_set(call, "vmlinux", text_cell(NULL), err) < 0))
		return -1;
	return window ? select_window(call, window, err) : 0;
}

static int run_diff(struct invocation *call, struct error *err)
{
	if (call->operands.count != 2 || parameter_find(call, "input"))
		return usage_error(err, "diff takes two traces or databases, as in: diff A B");

	const char *a = call->operands.items[0], *b = call->operands.items[1];
	const char *text = report_text(call, err);
	struct cell sort = text_cell(parameter_text(call, "sort"));
	bool has_classes = parameter_find(call, "kwork") || parameter_find(call, "pair");

	if (!strcmp(a, "-") && !strcmp(b, "-"))
		return usage_error(err, "only one of the two can be standard input");
	if (!text || (!has_classes && parse_subjects_option(call, NULL, "all", err) != 0) ||
	    subjects_prepare(call, true, true, "99", err) < 0 ||
	    parameter_set(call, "portable_names", integer_cell(1), err) < 0 ||
	    parameter_set(call, "name_a", text_cell(a), err) < 0 ||
	    parameter_set(call, "name_b", text_cell(b), err) < 0 ||
	    parameter_set(call, "sort", text_cell(NULL), err) < 0)
		return -1;

	int status = run_side(call, a, query_builtin_text("parts/profile"), keep_profile, err);

	if (status == 0)
		status = parameter_set(call, "sort", sort, err);
	if (status == 0)
		status = turn_to_b(call, err);
	return status == 0 ? run_side(call, b, text, report_deliver, err) : status;
}

const struct command diff_driver = {

	.operands = "A B",
	.most_operands = 2,
	.run = run_diff,
	.traits = IS_REPORT,
	.options = {
		OPTION("time-b", 0, "START,END", parse_window_b, "B's window, in place of --time"),
		OPTION("kallsyms-b", 0, "FILE", NULL, "B's symbols, in place of --kallsyms"),
	},
};
