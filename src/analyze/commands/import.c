/* The import command saves every table of a trace in a database file. */
#include "analyze/commands/commands.h"
#include "analyze/io/report.h"
#include "analyze/options/options.h"
#include "analyze/options/pair_option.h"
#include "base/files/staged_file.h"
#include "cli/messages.h"
#include "formats/summary/summary.h"
#include "store/write/replace.h"

static int fill_and_commit(struct session *session, struct staged_file *file, const char *path,
			   struct error *err)
{
	struct load_options options = session_load_options(session);
	char kept[PATH_MAX];

	if (!parameter_is_on(session->call, "force") && replace_check(path, err) < 0)
		return -1;
	session->needs.everything = true;
	options.will_sync = true;

	int status = load_trace(&session->input, &options, &session->needs, file->fd, path, err);

	progress_clear();
	if (status == 0)
		status = replace_set_aside(file->path, kept, err);
	if (status > 0)
		message(MESSAGE_NOTE,
			"%s had been changed since its import, or had a journal; what was there is "
			"kept as %s",
			path, kept);
	return status < 0 ? -1 : staged_file_commit(file, err);
}

static int import(struct invocation *call, const char *path, struct error *err)
{
	SCOPED(session_close) struct session session = session_of(call);
	const struct input *input = &session.input;
	struct staged_file file;
	struct output_path output;

	if (pair_option_class(call, &session.pairs, err) < 0 ||
	    session_open_input(&session, NULL, err) < 0)
		return -1;
	if (input_is_database(input))
		return error_set(err, "%s is a database already", input->name);
	if (summary_probe(input->head, input->head_size))
		return error_set(err, "%s is a summary, which opens at once and needs no import",
				 input->name);
	if (output_path_resolve(&output, path, err) < 0)
		return -1;
	if (output.is_stream)
		return error_set(err, "%s is not a regular file, which a database must be", path);
	if (staged_file_open(&file, path, err) < 0)
		return -1;

	int status = fill_and_commit(&session, &file, path, err);

	staged_file_discard(&file);
	return status;
}

/* Prints the trace's warnings and the count of its events, as the new database has them. */
static int describe(struct invocation *call, const char *path, struct error *err)
{
	SCOPED(invocation_free)
	struct invocation reading = { .command = call->command, .selection = SELECT_EVERYTHING };

	parameter_set(&reading, "input", text_cell(path));
	return run_query_text(&reading, query_builtin_text("parts/imported"), err);
}

static int run_import(struct invocation *call, struct error *err)
{
	const char *path = parameter_text(call, "output");

	if (!path || !strcmp(path, "-"))
		return error_usage(err, "import needs -o and a file name for the database");
	return import(call, path, err) < 0 ? -1 : describe(call, path, err);
}

const struct command import_command = {
	.name = "import",
	.operands = "[FILE] -o DATABASE",
	.most_operands = 1,
	.summary = "Save every table as an SQLite database, which all commands then read at once",
	.example = "import perf.data -o trace.db",
	.run = run_import,
	.traits = READS_TRACE,
	.options = {
		OPTION("output", 'o', "DATABASE", NULL, "the file to write"),
		OPTION("force", 'f', NULL, NULL,
		       "replace that file even if import did not write it"),
		&pair_option,
		&pair_by_option,
	},
};
