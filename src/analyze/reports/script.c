/* The driver of script.sql prints each event that the file has picked as one line. */
#include <stdlib.h>

#include "analyze/io/destination.h"
#include "analyze/io/report.h"
#include "analyze/options/options.h"
#include "analyze/reports/report_command.h"
#include "analyze/reports/script_output.h"
#include "base/suggest.h"

#define PLAIN_NAME "abcdefghijklmnopqrstuvwxyz0123456789_"

static unsigned field_named(const char *word, struct error *err)
{
	/* These are in the order of enum script_field. */
	static const char *const names[] = {
		"comm",	 "pid",	  "tid", "cpu", "time",	  "period",
		"event", "trace", "ip",	 "sym", "symoff", "dso",
	};
	int row = SUGGEST_ROW(names, word, "field", err);

	return row < 0 ? 0 : 1U << row;
}

/* Keeps the fields to add and to remove, since the default depends on the format. */
static int parse_fields(struct invocation *call, const struct option_spec *option, const char *text,
			struct error *err)
{
	bool changes = *text == '+' || *text == '-';
	int64_t added = changes ? parameter_integer(call, "fields_added", 0) : 0;
	int64_t removed = changes ? parameter_integer(call, "fields_removed", 0) : SHOW_ALL;

	(void)option;
	for (char *rest = arena_strdup(&call->arena, text); rest;) {
		const char *word = strsep(&rest, ",");
		unsigned field;

		if ((*word == '+' || *word == '-') != changes)
			return usage_error(err, "-F takes either a list of fields, or changes such "
						"as +pid,-cpu; not both");
		if (!(field = field_named(word + changes, err)))
			return WRONG_USAGE;
		added = *word == '-' ? added & ~field : added | field;
		removed |= field;
	}
	if (!added && removed == SHOW_ALL)
		return usage_error(err, "-F leaves no field to show");
	if (parameter_set(call, "fields_added", integer_cell(added), err) < 0)
		return -1;
	return parameter_set(call, "fields_removed", integer_cell(removed), err);
}

static unsigned chosen_fields(const struct invocation *call)
{
	int64_t usual = parameter_is_on(call, "text") ? SHOW_ALL & ~SHOW_PID : SHOW_ALL;

	return (unsigned)((usual & ~parameter_integer(call, "fields_removed", 0)) |
			  parameter_integer(call, "fields_added", 0));
}

/* A name with no wildcard tells its table's short name, so that no other table is loaded. */
static int need_events(struct session *session, struct error *err)
{
	struct arena *arena = &session->call->arena;
	struct word_list patterns = { 0 };
	int status = word_list_read(&patterns, session->needs.probe,
				    parameter_find(session->call, "event"), arena, err);
	bool has_memory = replay_add_needs(&session->needs) &&
			  (patterns.count || needs_add(&session->needs, EVERY_EVENT_TABLE));

	for (size_t i = 0; has_memory && i < patterns.count; i++) {
		const char *colon = strchr(patterns.items[i], ':');
		const char *name = colon ? colon + 1 : patterns.items[i];
		const char *table = name[strspn(name, PLAIN_NAME)]
					    ? EVERY_EVENT_TABLE
					    : arena_printf(arena, "ev_%s", name);

		has_memory = table && needs_add(&session->needs, table);
	}
	free(patterns.items);
	return has_memory ? status : error_no_memory(err);
}

static int put_events(const struct filters *filters, struct script_output *output,
		      struct error *err)
{
	struct replayed_event event;
	int status;

	while ((status = replay_next(output->replay, &event, err)) > 0)
		if (filters_pass_task(filters, event.pid, event.tid) &&
		    filters_pass_name(filters, event.comm) &&
		    script_output_put(output, &event, err) < 0)
			return -1;
	return status;
}

static int measure_event_names(struct session *session, size_t *width, struct error *err)
{
	sqlite3_stmt *row = sql_prepare(session->db, err,
					"SELECT min(max(length(event)), 64) FROM event_types "
					"WHERE id IN chosen_events AND event NOT GLOB 'dummy*'");
	int status = row ? sql_step(row, err) : -1;

	if (status > 0)
		*width = (size_t)sqlite3_column_int(row, 0);
	sqlite3_finalize(row);
	return MIN(status, 0);
}

static int write_script(struct session *session, struct sink *sink, struct error *err)
{
	const struct invocation *call = session->call;
	struct script_output output = {
		.sink = sink,
		.style = invocation_row_style(call),
		.fields = chosen_fields(call),
		.most_frames = parameter_is_on(call, "hide_call_graph")
				       ? 0
				       : parameter_integer(call, "max_stack", LIMIT_STACK_DEPTH),
		.in_ns = parameter_is_on(call, "ns"),
	};
	int status = -1;

	if (measure_event_names(session, &output.event_width, err) == 0 &&
	    (output.replay = replay_open(&session->database, "chosen_events", err)) &&
	    script_output_start(&output, err) == 0) {
		status = put_events(&session->filters, &output, err);
		script_output_finish(&output, status == 0);
	}
	replay_close(output.replay);
	return status;
}

static int deliver(struct session *session, struct error *err)
{
	struct destination *out = destination_open(parameter_text(session->call, "output"), err);

	if (!out)
		return -1;

	int status = report_write(session, &out->sink, err);

	return destination_close(out, status < 0 ? -1 : write_script(session, &out->sink, err),
				 err);
}

static int run_script(struct invocation *call, struct error *err)
{
	struct session session;
	int status = report_start(&session, call, call->command->text, err);

	if (status == 0)
		status = need_events(&session, err);
	if (status == 0)
		status = session_open(&session, NULL, err);
	if (status == 0)
		status = deliver(&session, err);
	session_close(&session);
	return status;
}

const struct command script_driver = {

	.operands = "[FILE]",
	.most_operands = 1,
	.run = run_script,
	.traits = READS_TRACE | SELECTS | WRITES_ROWS,
	.options = {
		OPTION("fields", 'F', "FIELDS", parse_fields,
		       "what to show, of comm, pid, tid, cpu, time, period, event, trace, ip, sym, "
		       "symoff and dso; or changes, such as +pid,-cpu"),
	},
};
