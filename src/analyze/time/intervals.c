/*
 * The input is loaded once, and the session's window is then moved along it. The windows start with
 * the trace or with --time, and the last may be short.
 *
 * A summary can be cut only between the intervals that it stores, which are a little uneven. Each
 * window therefore ends at the stored edge that is closest to where it should. For --interval 2:
 *
 *   stored    0 to 1.01    1.01 to 1.99    1.99 to 3.02    3.02 to 4.03    4.03 to 4.5
 *   windows   0 to 1.99                    1.99 to 4.03                    4.03 to 4.5
 */
#include "analyze/time/intervals.h"

#include "analyze/io/destination.h"
#include "analyze/io/report.h"
#include "analyze/options/options.h"
#include "analyze/time/series.h"
#include "base/date.h"
#include "cli/messages.h"
#include "formats/summary/summary.h"
#include "store/read/extent.h"

#define MOST_INTERVALS 100000

struct intervals {
	struct session session;
	struct selection whole; /* what --time and -C select of the input */
	int64_t length_ns;
	struct extent extent;
	struct series series;
};

static int parse_interval(struct invocation *call, const struct option_spec *option,
			  const char *text, struct error *err)
{
	parameter_set(call, "in_intervals", integer_cell(1));
	return parse_seconds_option(call, option, text, err);
}

const struct option_spec interval_option = { "interval", 0, "SECONDS", parse_interval,
					     "print and start afresh this often" };

bool wants_intervals(const struct invocation *call)
{
	return parameter_is_on(call, "in_intervals");
}

/* The messages are those of the whole, so that they do not come again for each window. */
static int ignore_message(const struct runner *runner, enum section_kind kind, const char *text,
			  struct error *err)
{
	(void)runner, (void)kind, (void)text, (void)err;
	return 0;
}

static void put_heading(const struct intervals *job, int64_t start_ns, int64_t end_ns)
{
	struct sink *sink = job->series.sink;
	char date[DATE_TEXT_SIZE];

	sink_printf(sink, "[" SECONDS_FORMAT "," SECONDS_FORMAT "]", SECONDS(start_ns),
		    SECONDS(end_ns));
	if (job->extent.wall_offset_ns != NO_VALUE)
		sink_printf(sink, " from %s",
			    date_text(start_ns + job->extent.wall_offset_ns, date));
	sink_put_char(sink, '\n');
}

/* Prints the window from @start_ns to @end_ns, of which @last_ns is the last moment that counts. */
static int print_window(struct intervals *job, int64_t start_ns, int64_t end_ns, int64_t last_ns,
			struct error *err)
{
	struct session *session = &job->session;
	const struct selection window = { start_ns, last_ns, job->whole.cpus, &job->whole,
					  job->whole.splits_tasks };
	struct runner runner = report_runner(session, job->series.sink);

	runner.take_message = ignore_message;
	runner.on_no_rows = NULL;
	if (runner.style.format == ROWS_TEXT)
		put_heading(job, start_ns, end_ns);
	if (database_roll_back(&session->database, "opened", err) < 0 ||
	    session_move_window(session, &window, err) < 0)
		return -1;
	return series_add(&job->series, runner, &session->query, start_ns, end_ns, err);
}

static int print_trace(struct intervals *job, struct error *err)
{
	int64_t start_ns = job->whole.from, last_ns = job->whole.to;

	if ((last_ns - start_ns) / job->length_ns > MOST_INTERVALS)
		return error_usage(err,
				   "--interval makes more than the limit of %d intervals; lengthen "
				   "it, or narrow --time",
				   MOST_INTERVALS);
	for (; last_ns - start_ns > job->length_ns; start_ns += job->length_ns)
		if (print_window(job, start_ns, start_ns + job->length_ns,
				 start_ns + job->length_ns - 1, err) < 0)
			return -1;
	return print_window(job, start_ns, last_ns, last_ns, err);
}

struct edges {
	int64_t *items;
	size_t count, capacity;
};

/* Lists where the windows of a summary end. */
static int find_edges(const struct intervals *job, struct edges *edges, struct error *err)
{
	SCOPED_STATEMENT *stored = sql_prepare(
		job->session.db, err, "SELECT DISTINCT first_ns, last_ns FROM blocks ORDER BY 1");
	int64_t windows_done = 0, longest_ns = 0;
	int status;

	while ((status = sql_step(stored, err)) > 0) {
		int64_t end_ns = sql_integer(stored, 1),
			stored_ns = end_ns - sql_integer(stored, 0);
		int64_t reached = (end_ns - job->whole.from + stored_ns / 2) / job->length_ns;

		if (reached > windows_done || end_ns == job->whole.to)
			*array_push(edges) = end_ns;
		windows_done = MAX(windows_done, reached);
		longest_ns = MAX(longest_ns, stored_ns);
	}
	if (longest_ns - longest_ns / 3 > job->length_ns)
		message(MESSAGE_NOTE,
			"the summary's own intervals are up to %.3f s long, and cannot be split",
			(double)longest_ns / NS_PER_SECOND);
	return status;
}

static int print_summary(struct intervals *job, struct error *err)
{
	SCOPED(scoped_free) struct edges edges = { 0 };
	int status = find_edges(job, &edges, err);

	for (size_t i = 0; status == 0 && i < edges.count; i++)
		status = print_window(job, i ? edges.items[i - 1] : job->whole.from, edges.items[i],
				      edges.items[i], err);
	return status;
}

static int look_for_row(void *context, const struct section *section, sqlite3_stmt *statement,
			struct error *err)
{
	const struct runner *runner = context;
	int status = sql_step(statement, err);

	(void)section;
	if (status == 0 && sqlite3_column_count(statement))
		runner->on_no_rows(runner);
	return MIN(status, 0);
}

/* Runs the query on the whole selection, for its messages alone. */
static int judge_whole(struct session *session, struct error *err)
{
	struct runner runner = report_runner(session, NULL);

	runner.take_rows = look_for_row;
	runner.context = &runner;
	return runner_run(&runner, &session->query, err);
}

/* A task that the scheduler charges in some interval must not be timed by its slices in another. */
static int list_charged_tasks(struct session *session, struct error *err)
{
	if (!needs_table(&session->needs, "charge_totals"))
		return 0;

	SCOPED_STATEMENT *tasks = sql_prepare(
		session->db, err, "SELECT json_group_array(DISTINCT task) FROM charge_totals");

	if (sql_step(tasks, err) < 0)
		return -1;
	parameter_set(session->call, "charged_tasks",
		      text_cell(arena_strdup(&session->call->arena, sql_text(tasks, 0))));
	return 0;
}

static void intervals_free(struct intervals *job)
{
	session_close(&job->session);
}

int run_intervals(struct invocation *call, struct error *err)
{
	SCOPED(intervals_free) struct intervals job = { .session = session_of(call) };
	struct session *session = &job.session;

	job.length_ns = parameter_integer(call, "interval", 0);
	/* To the query, each interval is a whole trace. */
	parameter_set(call, "interval", text_cell(NULL));
	session->moves_window = true;
	/* A query's TEMP objects are dropped after each run by going back to the savepoint. */
	if (report_open(session, report_text(call, err), err) < 0 ||
	    extent_of_database(&job.extent, session->db, err) < 0 ||
	    list_charged_tasks(session, err) < 0 ||
	    sql_run(session->db, err, "SAVEPOINT opened") < 0 || judge_whole(session, err) < 0)
		return -1;
	if (job.extent.first_ns == NO_VALUE || job.extent.last_ns == NO_VALUE)
		return error_set(err, "%s has no events, and so no intervals", session->input.name);
	job.whole = call->selection;
	job.whole.from = MAX(job.whole.from, job.extent.first_ns);
	job.whole.to = MIN(job.whole.to, job.extent.last_ns);

	struct destination *out = destination_open(parameter_text(call, "output"), err);

	if (!out)
		return -1;
	job.series.sink = &out->sink;

	int status = summary_probe(session->input.head, session->input.head_size)
			     ? print_summary(&job, err)
			     : print_trace(&job, err);

	series_finish(&job.series);
	return destination_close(out, status, err);
}
