/* import: every table, into a database that stays. */
#include <sys/stat.h>

#include "analyze/commands/commands.h"
#include "analyze/options/options.h"
#include "base/staged_file.h"
#include "cli/messages.h"
#include "formats/summary/summary.h"
#include "report/runner.h"

/* A slip in -o must not cost a recording, so only a database is replaced without -f. */
static int check_replaceable(const struct session *session, const char *path, struct error *err)
{
	struct stat status;
	struct input old;

	if (session_check_output(session, path, err) < 0)
		return -1;
	if (stat(path, &status) < 0)
		return 0;
	if (!S_ISREG(status.st_mode))
		return error_set(err, "%s is not a regular file, which a database must be", path);
	if (!status.st_size || parameter_is_on(session->call, "force"))
		return 0;
	if (input_open(&old, path, err) < 0)
		return -1;

	bool is_database = input_is_database(&old);

	input_close(&old);
	return is_database
		       ? 0
		       : error_set(err, "%s exists and is not a database; -f replaces it anyway",
				   path);
}

static int import(struct session *session, const char *path, struct error *err)
{
	struct load_options options = session_load_options(session);
	struct staged_file file;

	if (input_is_database(&session->input))
		return error_set(err, "%s is a database already", session->input.name);
	if (summary_probe(session->input.head, session->input.head_size))
		return error_set(err, "%s is a summary, which opens at once and needs no import",
				 session->input.name);
	if (check_replaceable(session, path, err) < 0 || staged_file_open(&file, path, err) < 0)
		return -1;
	session->needs.everything = true;

	int status = load_trace(&session->input, &options, &session->needs, session->empty, file.fd,
				path, err);

	progress_clear();
	if (status == 0)
		return staged_file_commit(&file, err);
	staged_file_discard(&file);
	return -1;
}

/* The warnings, from the database itself. */
static int describe(struct invocation *call, const char *path, struct error *err)
{
	struct invocation reading = { .command = call->command, .selection = SELECT_EVERYTHING };
	int status = parameter_set(&reading, "input", text_cell(path), err);

	if (status == 0)
		status = run_query_text(&reading, query_builtin_text("parts/imported"), err);
	invocation_free(&reading);
	return status;
}

static int run_import(struct invocation *call, struct error *err)
{
	const char *path = parameter_text(call, "output");
	struct session session;

	if (!path || !strcmp(path, "-"))
		return usage_error(err, "import needs -o and a file name for the database");

	int status = session_start(&session, call, err);

	if (status == 0)
		status = session_open_input(&session, NULL, err);
	if (status == 0)
		status = import(&session, path, err);
	session_close(&session);
	return status == 0 ? describe(call, path, err) : status;
}

const struct command import_command = {
	"import",
	"[FILE] -o DATABASE",
	1,
	"Save every table as an SQLite database, which all commands then read at once",
	"import perf.data -o trace.db",
	run_import,
	READS_TRACE,
	{
		OPTION("output", 'o', "DATABASE", NULL, "the file to write"),
		OPTION("force", 'f', NULL, NULL, "replace that file even if it is not a database"),
	},
};
