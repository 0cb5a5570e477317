/* The sql command runs the user's own statements. */
#include <unistd.h>

#include "analyze/commands/commands.h"
#include "analyze/commands/prompt.h"
#include "analyze/io/attachments.h"
#include "analyze/io/report.h"
#include "analyze/options/options.h"
#include "analyze/options/pair_option.h"
#include "base/files/file.h"
#include "base/files/inputs.h"

#define LONGEST_SCRIPT (16U << 20)

/* Leaves only the trace among the operands. The two may come in either order. */
static int take_statement(struct invocation *call, const char **statement, struct error *err)
{
	size_t kept = 0;

	for (size_t i = 0; i < call->operands.count; i++) {
		const char *word = call->operands.items[i], *dot = strrchr(word, '.');
		bool is_script = dot && !strcasecmp(dot, ".sql") && !strpbrk(word, "\n;");

		if (!strcmp(word, ".tables") || !strncmp(word, ".schema", strlen(".schema")))
			return error_usage(err,
					   "%s works at the prompt; here, use 'SELECT name, sql "
					   "FROM sqlite_schema'",
					   word);
		if (!is_script && (!strpbrk(word, " \t\n(*;") || access(word, F_OK) == 0)) {
			call->operands.items[kept++] = word;
			continue;
		}
		if (*statement || parameter_find(call, "query_file"))
			return error_usage(err, "'%s' is no file, and there is a statement already",
					   word);
		if (is_script)
			parameter_set(call, "query_file", text_cell(word));
		else
			*statement = word;
	}
	call->operands.count = kept;
	if (kept > 1)
		return error_usage(err, "two inputs: '%s' and '%s'", call->operands.items[0],
				   call->operands.items[1]);
	return 0;
}

static int run_from_stdin(struct invocation *call, struct error *err)
{
	const char *trace =
		call->operands.count ? call->operands.items[0] : parameter_text(call, "input");
	SCOPED(buffer_free) struct buffer text = { 0 };

	if (!trace || !strcmp(trace, "-"))
		return error_usage(err,
				   "no statement: give one as an argument, or name the trace so "
				   "that standard input can carry the SQL");
	if (read_all(inputs_add(STDIN_FILENO), LONGEST_SCRIPT, &text, err) < 0)
		return error_prefix(err, "standard input");
	return run_query_text(call, buffer_text(&text), err);
}

static int run_sql(struct invocation *call, struct error *err)
{
	const char *statement = NULL;

	if (take_statement(call, &statement, err) < 0)
		return -1;
	if (statement)
		return run_query_text(call, statement, err);
	if (parameter_find(call, "query_file"))
		return run_report(call, err);
	return isatty(STDIN_FILENO) ? run_prompt(call, err) : run_from_stdin(call, err);
}

const struct command sql_command = {
	.name = "sql",
	.operands = "[STATEMENT | FILE.sql] [FILE]",
	.most_operands = 2,
	.summary = "Run your own SQL; with none, read it from standard input or at a prompt",
	.example =
		"sql 'SELECT name, percentile(runtime_ns, :p) FROM kwork GROUP BY 1' --param p=99 "
		"perf.data",
	.run = run_sql,
	.traits = IS_REPORT | WARNS_OF_CLOCK,
	.options = { &attach_option, &pair_option, &pair_by_option },
};
