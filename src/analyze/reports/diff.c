/* diff: what changed between two traces. The work is in queries/diff.sql. */
#include "analyze/commands/commands.h"
#include "analyze/io/destination.h"
#include "analyze/options/pair_option.h"
#include "analyze/options/subjects.h"
#include "report/runner.h"

static int set_copy(struct invocation *call, const char *name, const char *text, struct error *err)
{
	const char *copy = text ? arena_strdup(&call->arena, text) : NULL;

	return copy ? parameter_set(call, name, text_cell(copy), err) : error_no_memory(err);
}

/* Leaves what parts/profile makes of the open trace in the parameter profile_a. */
static int keep_profile(struct session *session, const struct query *query, struct error *err)
{
	struct destination *out = destination_open(NULL, err);

	if (!out || destination_close(out, report_write(session, query, &out->sink, err), err) < 0)
		return -1;

	sqlite3_stmt *profile = sql_prepare(session->db, err, "SELECT json FROM profile");
	int status = profile ? sql_step(profile, err) : -1;

	if (status >= 0)
		status = set_copy(session->call, "profile_a", sql_text(profile, 0), err);
	sqlite3_finalize(profile);
	return status;
}

static int run_side(struct invocation *call, const char *path, const char *text,
		    int (*use)(struct session *, const struct query *, struct error *),
		    struct error *err)
{
	struct query query = { 0 };
	struct session session;
	int status = session_start(&session, call, err);

	session.is_one_of_several = true;
	if (status == 0)
		status = report_parse(&query, text, call, err);
	if (status == 0)
		status = session_need_query(&session, &query, err);
	if (status == 0)
		status = session_open(&session, path, err);
	if (status == 0)
		status = use(&session, &query, err);
	session_close(&session);
	query_free(&query);
	return status;
}

static int select_window(struct invocation *call, const char *text, struct error *err)
{
	const struct option_spec *option;
	int status = 0;

	for (size_t at = 0; (option = next_option(call->command, &at));)
		if (!strcmp(option->name, "time"))
			status = option->parse(call, option, text, err);
	if (status != 0)
		return status;
	if (parameter_set(call, "from_ns", integer_cell(call->selection.from), err) < 0)
		return -1;
	return parameter_set(call, "to_ns", integer_cell(call->selection.to), err);
}

/* Found wrong now, it costs no reading of A. */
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

const struct command diff_command = {
	"diff",
	"A B",
	2,
	"What changed from one trace to another: rates, means, p99 and maxima",
	"diff -k softirq,wakeup -s p99 before.dat after.dat",
	run_diff,
	IS_REPORT,
	{
		OPTION("kwork", 'k', "CLASSES", parse_subjects_option,
		       "classes of work as for report, or hcall, task or wakeup; all by default"),
		&name_option,
		OPTION("top", 'T', "N", parse_count_option,
		       "how many of each of appeared, in both and vanished; in text, 10"),
		OPTION("time-b", 0, "START,END", parse_window_b, "B's window, in place of --time"),
		OPTION("kallsyms-b", 0, "FILE", NULL, "B's symbols, in place of --kallsyms"),
		&raise_option,
		&pair_option,
		&pair_by_option,
	},
};
