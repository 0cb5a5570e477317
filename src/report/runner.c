#include "report/runner.h"

#include <unistd.h>

#include "analyze/io/destination.h"
#include "base/file.h"
#include "cli/messages.h"
#include "report/statement.h"

#define LONGEST_QUERY_FILE (16U << 20)

static int put_messages(const struct session *session, sqlite3_stmt *statement,
			enum section_kind kind, struct error *err)
{
	int status;

	while ((status = sql_step(statement, err)) > 0) {
		const char *text = sql_text(statement, 0);

		if (!text || kind == SECTION_SETUP)
			continue;
		if (kind == SECTION_ERROR)
			return error_set(err, "%s", text);
		if (kind == SECTION_WARNING && session->is_one_of_several)
			message(MESSAGE_WARNING, "%s: %s", session->input.name, text);
		else
			message(kind == SECTION_NOTE ? MESSAGE_NOTE : MESSAGE_WARNING, "%s", text);
	}
	return status;
}

/* Whether a layout still shows all that its statement selects. It may be from an edited copy. */
static bool shows_same_columns(const struct session *session, const struct section *section,
			       sqlite3_stmt *statement)
{
	const char *builtin = query_builtin_text(session->call->command->name);
	struct query original = { 0 };
	struct error ignored;
	bool same = true;

	if (builtin && query_parse(&original, builtin, session->call, &ignored) < 0)
		original.sections.count = 0;
	for (size_t i = 0; i < original.sections.count; i++) {
		const struct section *twin = &original.sections.items[i];
		sqlite3_stmt *unedited = NULL;

		if (!twin->layout.row || strcmp(twin->layout.row, section->layout.row) != 0 ||
		    sqlite3_prepare_v2(session->db, twin->sql, -1, &unedited, NULL) != SQLITE_OK)
			continue;
		same = sqlite3_column_count(unedited) == sqlite3_column_count(statement);
		for (int column = 0; same && column < sqlite3_column_count(unedited); column++)
			same = !sqlite3_stricmp(sqlite3_column_name(unedited, column),
						sqlite3_column_name(statement, column));
		sqlite3_finalize(unedited);
	}
	query_free(&original);
	return same;
}

/* An empty table is no answer if a filter emptied it. */
static void note_if_filtered(const struct invocation *call)
{
	static const char *const filters[] = { "failures", "retval", "hcall", "min" };

	if (parameter_text(call, "name")) {
		message(MESSAGE_NOTE,
			"no row matches -n '%s', which takes a whole, bare name, such as eth0, "
			"NET_RX or sshd",
			parameter_text(call, "name"));
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		if (parameter_find(call, filters[i])) {
			message(MESSAGE_NOTE, "no row passes the filters");
			return;
		}
	}
}

/* @is_plain: the SQL has no directives, so it is taken just as it stands. */
static int put_rows(struct session *session, const struct section *section, bool is_plain,
		    sqlite3_stmt *statement, struct sink *sink, struct error *err)
{
	bool keeps_layout =
		section->layout.row && (!parameter_find(session->call, "query_file") ||
					shows_same_columns(session, section, statement));
	struct row_style style = invocation_row_style(session->call);
	const struct layout *layout =
		keeps_layout && style.format == ROWS_TEXT ? &section->layout : NULL;
	sqlite3_stmt *narrow = is_plain ? NULL : statement_narrow(statement, session->call, layout);

	style.hides_private = !is_plain;

	int64_t count = statement_write_rows(narrow ? narrow : statement, sink, style, layout, err);

	sqlite3_finalize(narrow);
	sink_drain(sink);
	if (!count && section->kind == SECTION_ROWS)
		note_if_filtered(session->call);
	return count < 0 ? -1 : 0;
}

static int run_section(struct session *session, const struct section *section, bool strict,
		       struct sink *sink, struct error *err)
{
	const char *sql = section->sql;
	sqlite3_stmt *statement;
	int status;

	while ((status = statement_prepare(session->db, &sql, session->call, strict, &statement,
					   err)) == 0 &&
	       statement) {
		status = section->kind == SECTION_ROWS || section->kind == SECTION_TEXT
				 ? put_rows(session, section, strict, statement, sink, err)
				 : put_messages(session, statement, section->kind, err);
		sqlite3_finalize(statement);
		if (sink)
			sink_drain(sink);
		if (status < 0)
			break;
	}
	/* A damaged database may show only now. */
	if (status < 0 && (section->kind == SECTION_ERROR || strstr(err->message, "malformed")))
		error_format_prefix(err, "%s", session->input.name);
	return status;
}

int report_write(struct session *session, const struct query *query, struct sink *sink,
		 struct error *err)
{
	size_t count = query->sections.count;

	while (!sink && count && query->sections.items[count - 1].kind != SECTION_ERROR)
		count--;
	for (size_t i = 0; i < count; i++) {
		const struct section *section = &query->sections.items[i];
		/* Reports leave options' parameters unset. In plain SQL that is a slip. */
		bool strict = section->kind == SECTION_ROWS && !query->has_directives;

		if ((sink || section->kind == SECTION_ERROR || section->kind == SECTION_SETUP) &&
		    run_section(session, section, strict, sink, err) < 0)
			return -1;
	}
	return 0;
}

int report_run_first(struct session *session, struct query *query, size_t count, struct error *err)
{
	static struct sink sink;
	struct query first = *query;

	sink_start(&sink, STDOUT_FILENO, "standard output");
	first.sections.count = count;
	if (report_write(session, &first, &sink, err) < 0)
		return -1;
	query->sections.count -= count;
	memmove(query->sections.items, query->sections.items + count,
		query->sections.count * sizeof(*query->sections.items));
	return sink_flush(&sink, err);
}

int report_deliver(struct session *session, const struct query *query, struct error *err)
{
	struct destination *out = destination_open(parameter_text(session->call, "output"), err);

	if (!out)
		return -1;
	return destination_close(out, report_write(session, query, &out->sink, err), err);
}

int report_parse(struct query *query, const char *text, const struct invocation *call,
		 struct error *err)
{
	const char *file = parameter_text(call, "query_file");
	int status = query_parse(query, query_builtin_text("parts/always"),
				 &(struct invocation){ 0 }, err);

	query->has_directives = false;
	if (status == 0)
		status = query_parse(query, text, call, err);
	return status == -1 && file ? error_prefix(err, "%s", file) : status;
}

const char *report_text(struct invocation *call, struct error *err)
{
	const char *file = parameter_text(call, "query_file"), *text = NULL;
	struct buffer contents = { 0 };

	if (!file)
		return query_builtin_text(call->command->name);
	if (read_path(file, LONGEST_QUERY_FILE, &contents, err) == 0 &&
	    !(text = arena_strdup(&call->arena, buffer_text(&contents))))
		error_format(err, "out of memory");
	buffer_free(&contents);
	return text;
}

int report_open(struct session *session, struct query *query, const char *text,
		struct invocation *call, struct error *err)
{
	int status = session_start(session, call, err);

	if (status == 0)
		status = report_parse(query, text, call, err);
	if (status == 0)
		status = session_need_query(session, query, err);
	return status == 0 ? session_open(session, NULL, err) : status;
}

int run_query_text(struct invocation *call, const char *text, struct error *err)
{
	struct query query = { 0 };
	struct session session;
	int status = report_open(&session, &query, text, call, err);

	if (status == 0)
		status = report_deliver(&session, &query, err);
	session_close(&session);
	query_free(&query);
	return status;
}

int run_report(struct invocation *call, struct error *err)
{
	const char *text = report_text(call, err);

	return text ? run_query_text(call, text, err) : -1;
}
