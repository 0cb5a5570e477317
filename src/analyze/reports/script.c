/* The driver of script.sql prints each event that the file has picked as one line. */

#include "analyze/io/destination.h"
#include "analyze/io/report.h"
#include "analyze/options/options.h"
#include "analyze/reports/report_command.h"
#include "analyze/reports/script_output.h"
#include "base/suggest.h"

static unsigned field_named(const char *word, struct error *err)
{
	/* The names are in the order of enum script_field. */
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
			return error_usage(err, "-F takes either a list of fields, or changes such "
						"as +pid,-cpu; not both");
		if (!(field = field_named(word + changes, err)))
			return error_as_usage(err);
		added = *word == '-' ? added & ~field : added | field;
		removed |= field;
	}
	if (!added && removed == SHOW_ALL)
		return error_usage(err, "-F leaves no field to show");
	parameter_set(call, "fields_added", integer_cell(added));
	parameter_set(call, "fields_removed", integer_cell(removed));
	return 0;
}

static unsigned chosen_fields(const struct invocation *call)
{
	int64_t usual = parameter_is_on(call, "text") ? SHOW_ALL & ~SHOW_PID : SHOW_ALL;

	return (unsigned)((usual & ~parameter_integer(call, "fields_removed", 0)) |
			  parameter_integer(call, "fields_added", 0));
}

static int need_events(struct session *session, struct error *err)
{
	SCOPED(scoped_free) struct word_list patterns = { 0 };

	if (session_read_list(session, "event", &patterns, err) < 0)
		return -1;
	replay_add_needs(&session->needs);
	if (!patterns.count)
		needs_add(&session->needs, EVERY_EVENT_TABLE);
	for (size_t i = 0; i < patterns.count; i++)
		session_need_event(session, patterns.items[i]);
	return 0;
}

static int put_events(const struct filters *filters, struct script_output *output,
		      struct error *err)
{
	struct replayed_event event;
	int status = 0;

	while (!output->sink->failed && (status = replay_next(output->replay, &event, err)) > 0)
		if (filters_pass_task(filters, event.pid, event.tid) &&
		    filters_pass_name(filters, event.comm, event.tid) &&
		    script_output_put(output, &event, err) < 0)
			return -1;
	return MIN(status, 0);
}

static int measure_event_names(struct session *session, size_t *width, struct error *err)
{
	SCOPED_STATEMENT *row =
		sql_prepare(session->db, err,
			    "SELECT min(max(length(event)), 64) FROM event_types "
			    "WHERE id IN chosen_events AND event NOT GLOB 'dummy*'");

	if (sql_step(row, err) < 0)
		return -1;
	*width = (size_t)sqlite3_column_int(row, 0);
	return 0;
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

	if (report_write(session, sink, err) < 0 ||
	    measure_event_names(session, &output.event_width, err) < 0 ||
	    !(output.replay = replay_open(&session->database, "chosen_events", err)))
		return -1;
	script_output_start(&output);

	int status = put_events(&session->filters, &output, err);

	script_output_finish(&output, status == 0);
	replay_close(output.replay);
	return status;
}

static int run_script(struct invocation *call, struct error *err)
{
	SCOPED(session_close) struct session session = session_of(call);

	if (report_start(&session, call->command->text, err) < 0 ||
	    need_events(&session, err) < 0 || session_open(&session, NULL, err) < 0)
		return -1;

	struct destination *out = destination_open(parameter_text(call, "output"), err);

	return out ? destination_close(out, write_script(&session, &out->sink, err), err) : -1;
}

const struct command script_driver = {
	.operands = "[FILE]",
	.run = run_script,
	.traits = READS_TRACE | SELECTS | WRITES_ROWS,
	.options = {
		OPTION("fields", 'F', "FIELDS", parse_fields,
		       "what to show, of comm, pid, tid, cpu, time, period, event, trace, ip, sym, "
		       "symoff and dso; or changes, such as +pid,-cpu"),
	},
};
