#include "analyze/io/session.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyze/io/dump.h"
#include "analyze/io/next_command.h"
#include "analyze/live/live.h"
#include "analyze/options/pair_option.h"
#include "analyze/options/subjects.h"
#include "analyze/time/time_options.h"
#include "base/files/inputs.h"
#include "cli/messages.h"
#include "formats/summary/summary.h"
#include "report/phrases.h"
#include "report/statement.h"
#include "store/read/narrow.h"
#include "store/read/span_overlay.h"

struct session session_of(struct invocation *call)
{
	return (struct session){ .call = call, .input.file.fd = -1, .database.loaded.fd = -1 };
}

/* A plain name tells its table's short name, so that no other table is loaded. */
void session_need_event(struct session *session, const char *pattern)
{
	const char *colon = strchr(pattern, ':'), *name = colon ? colon + 1 : pattern;
	bool is_plain = !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];

	needs_add(&session->needs, is_plain ? arena_printf(&session->call->arena, "ev_%s", name)
					    : EVERY_EVENT_TABLE);
}

int session_read_list(struct session *session, const char *name, struct word_list *items,
		      struct error *err)
{
	struct invocation *call = session->call;

	return word_list_read(items, needs_probe(&session->needs), parameter_find(call, name),
			      &call->arena, err);
}

/* A result runs without the columns that it does not show, so their facts need not be stored. */
static void need_rows(struct session *session, const struct section *section)
{
	struct needs *needs = &session->needs;
	const struct read_columns before = needs->columns;
	bool is_laid_out = parameter_is_on(session->call, "text") && section->layout.row;
	SCOPED_STATEMENT *whole = NULL;
	const char *rest;

	needs_add_sql(needs, section->sql);
	if (!needs->has_all_sql || !is_laid_out || section->is_plain ||
	    !memcmp(&before, &needs->columns, sizeof(before)) ||
	    sqlite3_prepare_v2(needs_probe(needs), section->sql, -1, &whole, &rest) != SQLITE_OK ||
	    !whole || strchr(rest, ';'))
		return;

	const struct read_columns after = needs->columns;

	needs->columns = before;

	SCOPED_STATEMENT *narrow =
		statement_narrow(whole, &session->call->parameters, &section->layout);

	if (!narrow)
		needs->columns = after;
}

void session_need_query(struct session *session, const struct query *query)
{
	filters_register(&session->filters, needs_probe(&session->needs));
	next_command_register(session, needs_probe(&session->needs));
	for (size_t i = 0; i < query->sections.count; i++) {
		const struct section *section = &query->sections.items[i];

		/* A headline reads only what its report has loaded. */
		if (section->kind == SECTION_HEADLINE)
			continue;
		if (section->kind == SECTION_ROWS)
			need_rows(session, section);
		else
			needs_add_sql(&session->needs, section->sql);
		if (section->path)
			needs_note_users_sql(&session->needs, section->sql);
	}
}

static bool stdin_is_pipe(void)
{
	struct stat status;

	return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* Gives NULL if there is neither a perf.data nor a trace.dat. */
static const char *newer_default_file(void)
{
	struct stat perf, ftrace;

	if (stat("perf.data", &perf) < 0)
		return access("trace.dat", F_OK) < 0 ? NULL : "trace.dat";
	if (stat("trace.dat", &ftrace) < 0)
		return "perf.data";

	bool perf_is_newer = perf.st_mtim.tv_sec != ftrace.st_mtim.tv_sec
				     ? perf.st_mtim.tv_sec > ftrace.st_mtim.tv_sec
				     : perf.st_mtim.tv_nsec >= ftrace.st_mtim.tv_nsec;
	const char *newer = perf_is_newer ? "perf.data" : "trace.dat";

	message(MESSAGE_NOTE, "reading %s, the newer of perf.data and trace.dat", newer);
	return newer;
}

static int open_default_input(struct input *input, struct error *err)
{
	/* Scripts and CI jobs often have a pipe there with nothing in it. */
	if (stdin_is_pipe()) {
		if (input_open(input, "-", err) < 0)
			return -1;
		if (input->head_size ||
		    (access("perf.data", F_OK) < 0 && access("trace.dat", F_OK) < 0))
			return 0;
		input_close(input);
	}

	const char *path = newer_default_file();

	if (!path)
		return error_set(err,
				 "no input: there is no perf.data or trace.dat here. Name a trace, "
				 "or record one with: kwork-record -- sleep 1");
	return input_open(input, path, err);
}

int session_open_input(struct session *session, const char *path, struct error *err)
{
	const struct invocation *call = session->call;
	const char *option = parameter_text(call, "input");

	if (!path && option && call->operands.count)
		return error_usage(err, "two inputs: '%s' and '%s'", option,
				   call->operands.items[0]);
	if (!path)
		path = call->operands.count ? call->operands.items[0] : option;
	progress_start();
	if ((path ? input_open(&session->input, path, err)
		  : open_default_input(&session->input, err)) < 0)
		return -1;

	struct load_options options = session_load_options(session);

	return invocation_place_times(session->call, &session->input, &options.trace, err);
}

struct load_options session_load_options(struct session *session)
{
	const struct invocation *call = session->call;

	return (struct load_options){
		.trace.strict = parameter_is_on(call, "strict"),
		.trace.formats_from = parameter_text(call, "formats_from"),
		.symbols = { session->is_attached ? NULL : parameter_text(call, "kallsyms"),
			     session->is_attached ? NULL : parameter_text(call, "vmlinux"),
			     parameter_text(call, "symfs") },
		.selection = call->selection,
		.all_formats_enabled = wants_live(call),
		.added_class = session->pairs,
		.arch = parameter_text(call, "arch"),
		.hides_source_ids = call->command->text && !call->command->path &&
				    !parameter_find(call, "query_file"),
		.on_progress = progress_show,
	};
}

static void describe_load(const struct session *session)
{
	SCOPED_STATEMENT *tables = NULL;
	SCOPED(buffer_free) struct buffer names = { 0 };

	sqlite3_prepare_v2(session->db, "SELECT name FROM main.sqlite_schema WHERE type = 'table'",
			   -1, &tables, NULL);
	while (sqlite3_step(tables) == SQLITE_ROW)
		if (needs_table(&session->needs, sql_text(tables, 0)))
			buffer_printf(&names, "%s%s", names.size ? ", " : "", sql_text(tables, 0));
	message(MESSAGE_NOTE, "%s %s in %.3f s, for the tables %s",
		input_is_database(&session->input) ? "opened" : "loaded", session->input.name,
		progress_seconds(), buffer_text(&names));
}

/* A report shows spans as runs, unless it reads them itself. sql and export have only the view. */
static bool shows_spans_as_runs(const struct invocation *call)
{
	const struct class_list chosen = subjects_chosen(call);

	return call->command->text && class_list_has_kind(&chosen, KIND_SPAN) &&
	       !parameter_is_on(call, "of_spans");
}

int session_open(struct session *session, const char *path, struct error *err)
{
	struct invocation *call = session->call;
	const struct class_list chosen = subjects_chosen(call);
	bool shows_spans = shows_spans_as_runs(call);

	if (pair_option_class(call, &session->pairs, err) < 0 ||
	    (shows_spans && span_overlay_need(&session->needs, err) < 0) ||
	    session_open_input(session, path, err) < 0 ||
	    inputs_check_output(parameter_text(call, "output"), err) < 0)
		return -1;
	if (shows_spans && session->pairs)
		subjects_add(call, PAIR_CLASS);
	if (session->input_name)
		session->input.name = session->input_name;
	if (session->moves_window)
		narrow_prepare_moves(&session->needs,
				     !summary_probe(session->input.head, session->input.head_size));

	struct load_options options = session_load_options(session);

	if (parameter_is_on(call, "dump_raw_trace") &&
	    dump_trace(&session->input, &options.trace, err) < 0)
		return -1;
	if (database_open(&session->database, &session->input, &options, &session->needs, err) < 0)
		return -1;
	progress_clear();
	session->db = session->database.db;
	phrases_register(session->db);
	statement_register(session->db);
	next_command_register(session, session->db);
	filters_register(&session->filters, session->db);
	if (shows_spans && span_overlay_apply(session->db, &session->needs, &chosen, err) < 0)
		return error_prefix(err, "%s", session->input.name);
	if (parameter_is_on(call, "verbose"))
		describe_load(session);
	return 0;
}

int session_move_window(struct session *session, const struct selection *selection,
			struct error *err)
{
	struct invocation *call = session->call;

	call->selection = *selection;
	invocation_set_window(call);
	if (selection->series)
		parameter_set(call, "first_interval_ns", integer_cell(selection->series->from));
	if (narrow_move(&session->database, selection, &session->needs, err) < 0 ||
	    (shows_spans_as_runs(call) &&
	     span_overlay_totals(session->db, &session->needs, err) < 0))
		return error_prefix(err, "%s", session->input.name);
	return 0;
}

void session_close(struct session *session)
{
	database_close(&session->database);
	for (size_t i = 0; i < session->attached.count; i++)
		session_close(session->attached.items[i]);
	free(session->attached.items);
	input_close(&session->input);
	needs_free(&session->needs);
	query_free(&session->query);
	query_free(&session->originals);
	filters_free(&session->filters);
}
