#include "analyze/io/report.h"

#include <fnmatch.h>

#include "analyze/io/destination.h"
#include "base/embedded.h"
#include "base/file.h"
#include "cli/messages.h"

#define LONGEST_QUERY_FILE (16U << 20)

const char *report_read_file(const char *path, struct arena *arena, struct error *err)
{
	struct buffer contents = { 0 };
	char *text = NULL;

	if (read_path(path, LONGEST_QUERY_FILE, &contents, err) == 0) {
		if (strlen(buffer_text(&contents)) < contents.size)
			error_format(err,
				     "%s has NUL bytes, as UTF-16 does; SQL must be UTF-8 text",
				     path);
		else if (!(text = arena_strdup(arena, buffer_text(&contents))))
			error_format(err, "out of memory");
	}
	buffer_free(&contents);
	/* SQLite ends a comment only at a line feed, so lines that end in CR alone are given one.
	 */
	for (char *at = text && !strchr(text, '\n') ? text : NULL; at && (at = strchr(at, '\r'));)
		*at = '\n';
	return text;
}

const char *report_text(struct invocation *call, struct error *err)
{
	const char *path = parameter_text(call, "query_file");

	return path ? report_read_file(path, &call->arena, err) : call->command->text;
}

/* Gives a name for the SQL in messages. */
static const char *query_name(const struct invocation *call)
{
	const char *path = parameter_text(call, "query_file");

	return path ? path : call->command->path ? call->command->path : "the query";
}

/* The file of --query-file may be a copy of the command's own, and a user's report of any. */
static int parse_originals(struct session *session, struct error *err)
{
	const struct invocation *call = session->call;
	bool has_copy = parameter_find(call, "query_file");

	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if ((has_copy ? file->text == call->command->text
			      : call->command->path &&
					!fnmatch("queries/*.sql", file->path, FNM_PATHNAME)) &&
		    query_parse(&session->originals, file->text, &call->parameters, err) < 0)
			return -1;
	return 0;
}

static int parse(struct session *session, const char *text, struct error *err)
{
	const struct invocation *call = session->call;
	const struct command *command = call->command;
	struct query *query = &session->query;

	if (query_parse(query, query_builtin_text("parts/always"), &call->parameters, err) < 0 ||
	    (command->traits & WARNS_OF_CLOCK &&
	     query_parse(query, query_builtin_text("parts/clock-warning"), &call->parameters, err) <
		     0))
		return -1;
	if (query_parse(query, text, &call->parameters, err) < 0)
		return error_prefix(err, "%s", query_name(call));
	if (parameter_is_on(call, "several_names") && query_compares_name(query))
		return usage_error(
			err,
			"%s compares with :name, so it can take only one -n. Where it does, "
			"write name_matches(COLUMN)",
			query_name(call));
	if (parse_originals(session, err) < 0)
		return -1;
	return parameter_text(call, "sort") ? query_sort(query, parameter_text(call, "sort"), err)
					    : 0;
}

int report_start(struct session *session, struct invocation *call, const char *text,
		 struct error *err)
{
	int status =
		session_start(session, call, err) == 0 && text ? parse(session, text, err) : -1;

	return status == 0 ? session_need_query(session, &session->query, err) : status;
}

int report_open(struct session *session, struct invocation *call, const char *text,
		struct error *err)
{
	int status = report_start(session, call, text, err);

	return status == 0 ? session_open(session, NULL, err) : status;
}

static int print_message(const struct runner *runner, enum section_kind kind, const char *text,
			 struct error *err)
{
	const struct session *session = runner->owner;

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

	if (parameter_find(call, "name") && names->count)
		message(MESSAGE_NOTE,
			"no row matches -n '%s'%s, which takes a whole, bare name, such as eth0, "
			"NET_RX or sshd",
			names->items[0], names->count > 1 ? " or any other -n" : "");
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

	if (status < 0 && code == SQLITE_ERROR && session->call->command->path)
		return error_prefix(err, "%s", query_name(session->call));
	/* A damaged database may show only now. */
	return status < 0 && (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
		       ? error_prefix(err, "%s", session->input.name)
		       : status;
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

	return out ? destination_close(out, report_write(session, &out->sink, err), err) : -1;
}

int run_query_text(struct invocation *call, const char *text, struct error *err)
{
	struct session session;
	int status = report_open(&session, call, text, err);

	if (status == 0 && !session.query.has_statement)
		message(MESSAGE_WARNING, "%s has no SQL statement", query_name(call));
	if (status == 0)
		status = report_deliver(&session, err);
	session_close(&session);
	return status;
}

int run_report(struct invocation *call, struct error *err)
{
	return run_query_text(call, report_text(call, err), err);
}
