#include "analyze/io/report.h"

#include <fnmatch.h>

#include "analyze/fleet/headlines.h"
#include "analyze/io/attachments.h"
#include "analyze/io/destination.h"
#include "analyze/options/subjects.h"
#include "base/embedded.h"
#include "cli/messages.h"
#include "report/users_files.h"

const char *report_text(struct invocation *call, struct error *err)
{
	const char *path = parameter_text(call, "query_file");

	return path ? users_file_read(path, &call->arena, err) : call->command->text;
}

/* Gives a name for the SQL in messages. */
static const char *query_name(const struct invocation *call)
{
	return parameter_text(call, "query_file") ?: call->command->path ?: "the query";
}

/* The file of --query-file may be a copy of the command's own, and a user's report of any. */
static int parse_originals(struct session *session, struct error *err)
{
	const struct invocation *call = session->call;
	bool has_copy = parameter_find(call, "query_file");

	session->originals.skips_users_files = true;
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if ((has_copy ? file->text == call->command->text
			      : call->command->path &&
					!fnmatch("queries/*.sql", file->path, FNM_PATHNAME)) &&
		    query_parse(&session->originals, file->text, &call->parameters, err) < 0)
			return -1;
	return 0;
}

static bool is_built_in(const char *text)
{
	const struct embedded_file *file = embedded_files;

	while (file->path && file->text != text)
		file++;
	return file->path;
}

int report_start(struct session *session, const char *text, struct error *err)
{
	const struct invocation *call = session->call;
	const struct parameters *parameters = &call->parameters;
	const char *sort = parameter_text(call, "sort");
	struct query *query = &session->query;

	subjects_describe(session->call);
	query->is_built_in = is_built_in(text);
	if (!text || query_parse(query, query_builtin_text("parts/always"), parameters, err) < 0)
		return -1;
	if (call->command->traits & WARNS_OF_CLOCK &&
	    query_parse(query, query_builtin_text("parts/clock-warning"), parameters, err) < 0)
		return -1;
	if (query_parse(query, text, parameters, err) < 0)
		return error_prefix(err, "%s", query_name(call));
	if (parameter_is_on(call, "several_names") && query_compares_name(query))
		return error_usage(
			err,
			"%s compares with :name, so it can take only one -n. Where it does, "
			"write name_matches(COLUMN)",
			query_name(call));
	if (parse_originals(session, err) < 0 || (sort && query_sort(query, sort, err) < 0))
		return -1;
	session_need_query(session, query);
	if (!query->is_built_in)
		needs_note_users_sql(&session->needs, text);
	return 0;
}

/* A misspelt name would leave a limit or a filter as it was, with no sign of that. */
static void warn_of_unused_parameters(struct session *session, const char *text)
{
	const struct parameter_table *given = &session->call->parameters.overrides;

	for (size_t i = 0; *text && i < given->count; i++) {
		char *name = arena_strdup(&session->call->arena, given->items[i].name);

		for (char *dash = name; (dash = strchr(dash, '-'));)
			*dash = '_';

		bool is_used = sql_mentions(text, name);

		for (size_t at = 0; !is_used && at < session->query.sections.count; at++)
			is_used = sql_mentions(session->query.sections.items[at].sql, name);
		if (!is_used)
			message(MESSAGE_WARNING,
				"--param %s has no effect, since the SQL has no :%s",
				given->items[i].name, name);
	}
}

int report_open(struct session *session, const char *text, struct error *err)
{
	/* Opening an input places --time in it, so the main one comes last. */
	if (report_start(session, text, err) < 0 || attachments_open(session, text, err) < 0 ||
	    session_open(session, NULL, err) < 0)
		return -1;
	warn_of_unused_parameters(session, text);
	return attachments_mirror(session, err);
}

static int print_message(const struct runner *runner, enum section_kind kind, const char *text,
			 struct error *err)
{
	struct session *session = runner->owner;

	session->was_refused = kind == SECTION_ERROR;
	if (kind == SECTION_ERROR)
		return error_set(err, "%s: %s", session->input.name, text);
	if (kind == SECTION_WARNING && session->is_one_of_several)
		message(MESSAGE_WARNING, "%s: %s", session->input.name, text);
	else
		message(kind == SECTION_NOTE ? MESSAGE_NOTE : MESSAGE_WARNING, "%s", text);
	return 0;
}

/* An empty table is no answer if a filter emptied it. */
static void note_if_filtered(const struct runner *runner)
{
	const struct invocation *call = ((struct session *)runner->owner)->call;
	const struct word_list *names = &runner->filters->names;
	struct error ignored;

	/* With --at, the report itself says what was there instead. No finding is an answer too. */
	if (parameter_find(call, "at") || !strcmp(call->command->name, "diagnose"))
		return;
	if (parameter_find(call, "name") && names->count)
		message(MESSAGE_NOTE, "no row%s matches -n '%s'%s, %s",
			parameter_find(call, "time") ? " within --time" : "", names->items[0],
			names->count > 1 ? " or any other -n" : "",
			name_is_in_trace(runner->db, names->items[0], &ignored) > 0
				? "though the trace has that name"
				: "which takes a whole name such as NET_RX or sshd, a pattern such "
				  "as 'kworker/*', or a label as it is printed");
	else if (parameter_find(call, "failures") || parameter_find(call, "retval") ||
		 parameter_find(call, "hcall") || parameter_find(call, "min"))
		message(MESSAGE_NOTE, "no row passes the filters");
}

struct runner report_runner(struct session *session, struct sink *sink)
{
	return (struct runner){
		.db = session->db,
		.parameters = &session->call->parameters,
		.filters = &session->filters,
		.sink = sink,
		.style = invocation_row_style(session->call),
		.take_message = print_message,
		.on_no_rows = note_if_filtered,
		.owner = session,
		.originals = &session->originals,
	};
}

int report_write(struct session *session, struct sink *sink, struct error *err)
{
	struct runner runner = report_runner(session, sink);
	int status = runner_run(&runner, &session->query, err);
	int code = sqlite3_errcode(session->db);

	if (status >= 0 || session->was_refused || (sink && sink->failed))
		return status;
	/* A damaged database may show only now. */
	if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
		return error_prefix(err, "%s", session->input.name);
	return session->call->command->path ? error_prefix(err, "%s", query_name(session->call))
					    : -1;
}

int report_check(struct session *session, struct error *err)
{
	struct runner runner = report_runner(session, NULL);

	runner.only_checks = true;
	return runner_run(&runner, &session->query, err);
}

int report_deliver(struct session *session, struct error *err)
{
	struct destination *out = destination_open(parameter_text(session->call, "output"), err);

	if (!out || destination_close(out, report_write(session, &out->sink, err), err) < 0)
		return -1;
	return session->call->one_of_several ? headlines_send(session, err) : 0;
}

int run_query_text(struct invocation *call, const char *text, struct error *err)
{
	SCOPED(session_close) struct session session = session_of(call);

	/* With several traces, the headlines run too. */
	session.needs.has_all_sql = is_built_in(text) && !call->one_of_several;
	if (report_open(&session, text, err) < 0)
		return -1;
	if (!session.query.has_statement)
		message(MESSAGE_WARNING, "%s has no SQL statement", query_name(call));
	return report_deliver(&session, err);
}

int run_report(struct invocation *call, struct error *err)
{
	return run_query_text(call, report_text(call, err), err);
}
