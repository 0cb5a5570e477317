/* The html command runs the reports, and puts their rows in a page that draws them. */
#include "config.h"

#include <stdlib.h>

#include "analyze/commands/commands.h"
#include "analyze/io/destination.h"
#include "analyze/io/report.h"
#include "analyze/options/subjects.h"
#include "html/kept_rows.h"
#include "html/page.h"
#include "html/timeline.h"

#define MOST_WAITS 200
#define USUAL_WAITS 10
#define USUAL_STRETCHES 150000

/*
 * A part is a report, whose rows go to the table kept_rows, and then a file of queries/html/, which
 * makes datasets of them. There, the `head` of a `rows` section names its dataset. Two names are
 * special: `places` adds to what later parts get as :places, and `anchors` goes to the timeline.
 */
struct part {
	const char *report; /* It may be NULL. */
	const char *sequel; /* If it is NULL, the rows are the dataset of the report's name. */
	const char *flag;   /* It names a parameter to turn on, or is NULL. */
	bool has_all_work;  /* run with every class of kernel work */
	bool is_narrowed;   /* It takes the command's own options, but for -T and -k. */
	bool takes_all;	    /* It takes those two as well. */
};

/* The places of earlier parts get their detail first. */
static const struct part parts[] = {
	{ .report = "info" },
	{ .sequel = "html/summary", .flag = "tells_of_losses", .takes_all = true },
	{ .sequel = "html/findings", .is_narrowed = true },
	{ .report = "explain", .sequel = "html/waits", .flag = "text", .takes_all = true },
	{ .sequel = "html/paths", .flag = "steps", .is_narrowed = true },
	{ .report = "sched-latency", .sequel = "html/longest-waits" },
	{ .report = "report",
	  .sequel = "html/longest-runs",
	  .flag = "all_classes",
	  .has_all_work = true },
	{ .report = "latency", .sequel = "html/longest-delays", .has_all_work = true },
	{ .report = "hcall", .sequel = "html/longest-hcalls", .flag = "latency" },
	{ .report = "top" },
	{ .report = "counters", .flag = "by_nothing" },
	{ .sequel = "html/histograms" },
	{ .sequel = "html/task-lanes", .is_narrowed = true },
	{ .sequel = "html/anchors" },
};

struct prepared_part {
	const struct part *part;
	struct parameters parameters;
	struct query query;
	size_t report_sections; /* So many of the query's first sections are the report's. */
};

struct page_note {
	struct cell part_and_text[2];
};

struct page_job {
	struct session session;
	struct prepared_part parts[ARRAY_SIZE(parts)];
	struct datasets out;
	struct timeline_request timeline;
	struct buffer all_work; /* a JSON array of classes */
	struct buffer places;	/* the inside of a JSON array */
	const struct prepared_part *running;
	ARRAY(struct page_note) notes;
};

static void page_job_free(struct page_job *job)
{
	session_close(&job->session);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		query_free(&job->parts[i].query);
		parameters_free(&job->parts[i].parameters);
	}
	free(job->timeline.anchors.items);
	free(job->notes.items);
	buffer_free(&job->all_work);
	buffer_free(&job->places);
}

static bool part_takes(const struct part *part, const char *option)
{
	return part->takes_all ||
	       (part->is_narrowed && strcmp(option, "top") != 0 && strcmp(option, "kwork") != 0);
}

static int add_query(struct prepared_part *prepared, const char *name, struct error *err)
{
	return name ? query_parse(&prepared->query, query_builtin_text(name), &prepared->parameters,
				  err)
		    : 0;
}

static int prepare_part(struct page_job *job, size_t index, struct error *err)
{
	const struct parameter_table *options = &job->session.call->parameters.options;
	const struct part *part = &parts[index];
	struct prepared_part *prepared = &job->parts[index];
	struct parameter_table *own = &prepared->parameters.options;

	prepared->part = part;
	for (size_t i = 0; i < options->count; i++)
		if (part_takes(part, options->items[i].name))
			parameter_table_put(own, options->items[i].name, options->items[i].value);
	parameter_table_put(own, "text", integer_cell(0));
	parameter_table_put(own, "most_stretches", integer_cell(job->timeline.most_stretches));
	if (part->flag)
		parameter_table_put(own, part->flag, integer_cell(1));
	if (part->has_all_work)
		parameter_table_put(own, "kwork", text_cell(buffer_text(&job->all_work)));
	if (add_query(prepared, part->report, err) < 0)
		return -1;
	prepared->report_sections = prepared->query.sections.count;
	if (add_query(prepared, part->sequel, err) < 0)
		return -1;
	session_need_query(&job->session, &prepared->query);
	return 0;
}

static void add_note(struct page_job *job, const char *text)
{
	const struct part *part = job->running->part;

	*array_push(&job->notes) =
		(struct page_note){ { text_cell(part->report ?: part->sequel), text_cell(text) } };
}

/* The page shows every message. An error ends only the part, which the trace cannot answer. */
static int take_message(const struct runner *runner, enum section_kind kind, const char *text,
			struct error *err)
{
	struct page_job *job = runner->context;

	(void)err;
	add_note(job, arena_strdup(&job->session.call->arena, text));
	return kind == SECTION_ERROR;
}

static int add_places(struct page_job *job, sqlite3_stmt *rows, struct error *err)
{
	int status;

	while ((status = sql_step(rows, err)) > 0)
		buffer_printf(&job->places, "%s%s", job->places.size ? "," : "", sql_text(rows, 0));
	return status;
}

static int add_anchors(struct page_job *job, sqlite3_stmt *rows, struct error *err)
{
	int status;

	while ((status = sql_step(rows, err)) > 0)
		*array_push(&job->timeline.anchors) = (struct timeline_anchor){
			.cpu = sqlite3_column_int64(rows, 0),
			.start = sqlite3_column_int64(rows, 1),
			.end = sqlite3_column_int64(rows, 2),
			.is_worst_case = sqlite3_column_int(rows, 3),
		};
	return status;
}

static int keep_rows(struct page_job *job, sqlite3_stmt *report, struct error *err)
{
	const struct part *part = job->running->part;
	struct row_counts counts;

	if (part->sequel && !sql_mentions(query_builtin_text(part->sequel), "kept_rows"))
		return 0;
	if (kept_rows_fill(report, &counts, err) < 0)
		return -1;
	if (counts.kept < counts.all)
		add_note(job,
			 arena_printf(&job->session.call->arena,
				      "these are %lld of %lld rows: the %d at each end of every "
				      "column. The command gives them all",
				      (long long)counts.kept, (long long)counts.all,
				      ROWS_AT_EACH_END));
	if (part->sequel)
		return 0;

	SCOPED_STATEMENT *rows = sql_prepare(job->session.db, err, "SELECT * FROM kept_rows");

	return rows ? dataset_put_rows(&job->out, part->report, rows, err) : -1;
}

static int take_rows(void *context, const struct section *section, sqlite3_stmt *statement,
		     struct error *err)
{
	struct page_job *job = context;
	const struct prepared_part *running = job->running;
	const char *name = section->layout.head;

	if (section < running->query.sections.items + running->report_sections)
		return keep_rows(job, statement, err);
	if (!strcmp(name, "places"))
		return add_places(job, statement, err);
	if (!strcmp(name, "anchors"))
		return add_anchors(job, statement, err);
	return dataset_put_rows(&job->out, name, statement, err);
}

static int run_part(struct page_job *job, struct prepared_part *prepared, struct error *err)
{
	struct invocation *call = job->session.call;
	struct parameter_table *own = &prepared->parameters.options;
	struct runner runner = report_runner(&job->session, NULL);
	const char *places = arena_printf(&call->arena, "[%s]", buffer_text(&job->places));

	parameter_table_put(own, "from_ns", integer_cell(call->selection.from));
	parameter_table_put(own, "to_ns", integer_cell(call->selection.to));
	parameter_table_put(own, "places", text_cell(places));
	runner.parameters = &prepared->parameters;
	runner.take_rows = take_rows;
	runner.take_message = take_message;
	runner.context = job;
	job->running = prepared;
	/* Reports choose the names of their temporary tables freely. */
	if (sql_run(runner.db, err, "SAVEPOINT part") < 0 ||
	    runner_run(&runner, &prepared->query, err) < 0)
		return -1;
	if (database_roll_back(&job->session.database, "part", err) < 0)
		return -1;
	return sql_run(runner.db, err, "RELEASE part");
}

static int find_window(struct page_job *job, bool *is_skewed, struct error *err)
{
	const struct selection *selection = &job->session.call->selection;
	SCOPED_STATEMENT *facts = sql_prepare(
		job->session.db, err,
		"SELECT " SQL_META("first_ns") ", " SQL_META("last_ns") ", " SQL_META("skewed"));

	if (sql_step(facts, err) < 0)
		return -1;
	job->timeline.from = MAX(sqlite3_column_int64(facts, 0), selection->from);
	job->timeline.to =
		MAX(MIN(sqlite3_column_int64(facts, 1), selection->to), job->timeline.from);
	*is_skewed = sqlite3_column_int(facts, 2);
	return 0;
}

static void put_remarks(struct page_job *job)
{
	const struct cell input[] = { text_cell(job->session.input.name),
				      text_cell(PACKAGE_VERSION) };
	struct datasets *out = &job->out;

	dataset_open(out, "notes", "\"part\",\"text\"");
	for (size_t i = 0; i < job->notes.count; i++)
		dataset_put_row(out, job->notes.items[i].part_and_text, 2);
	dataset_close(out);
	dataset_open(out, "input", "\"name\",\"version\"");
	dataset_put_row(out, input, ARRAY_SIZE(input));
	dataset_close(out);
}

static int write_page(struct page_job *job, struct sink *sink, struct error *err)
{
	bool is_skewed = false;

	if (report_write(&job->session, NULL, err) < 0 || find_window(job, &is_skewed, err) < 0)
		return -1;
	job->out = (struct datasets){ .sink = sink, .origin = job->timeline.from };
	page_put_head(sink);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (run_part(job, &job->parts[i], err) < 0)
			return -1;
	/* With skewed clocks, who held a CPU is not known. */
	if (!is_skewed && timeline_put(&job->out, job->session.db, &job->timeline, err) < 0)
		return -1;
	put_remarks(job);
	page_put_foot(sink);
	return 0;
}

static int run_html(struct invocation *call, struct error *err)
{
	int64_t waits = parameter_integer(call, "top", USUAL_WAITS);
	SCOPED(page_job_free) struct page_job job = { .session = session_of(call) };
	struct class_list all = { 0 };

	if (!parameter_find(call, "output"))
		return error_usage(err,
				   "html needs -o and a file name, or -o - for standard output");
	if (waits > MOST_WAITS)
		return error_usage(err, "a page explains at most %d waits", MOST_WAITS);
	parameter_set(call, "top", integer_cell(waits));
	job.timeline.most_stretches = parameter_integer(call, "detail", USUAL_STRETCHES);
	if (report_start(&job.session, "--: needs clock", err) < 0 ||
	    class_list_parse(&all, "all", USE_TIMELINE, err) < 0)
		return -1;
	class_list_put_json(&all, &job.all_work);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (prepare_part(&job, i, err) < 0)
			return -1;
	needs_add_sql(&job.session.needs, TIMELINE_NEEDS);
	if (session_open(&job.session, NULL, err) < 0)
		return -1;

	struct destination *out = destination_open(parameter_text(call, "output"), err);

	return out ? destination_close(out, write_page(&job, &out->sink, err), err) : -1;
}

const struct command html_command = {
	.name = "html",
	.operands = "[FILE] -o PAGE",
	.most_operands = 1,
	.summary = "One self-contained page: findings, a timeline, the worst cases and the reports",
	.example = "html trace.dat -o report.html",
	.run = run_html,
	.traits = READS_TRACE | SELECTS,
	.options = {
		OPTION("output", 'o', "PAGE", NULL, "the file to write"),
		OPTION("top", 'T', "N", parse_count_option,
		       "how many waits to explain; 10 by default"),
		OPTION("kwork", 'k', "CLASSES", parse_subjects_option,
		       "explain only the waits of these, as in explain"),
		OPTION("name", 'n', "NAME", parse_name_option,
		       "only the findings and waits of this task or work"),
		OPTION("pid", 'p', "PIDS", parse_ids_option,
		       "only those of these processes"),
		OPTION("tid", 't', "TIDS", parse_ids_option,
		       "only those of these threads"),
		OPTION("detail", 0, "N", parse_count_option,
		       "how many single stretches the timeline keeps; 150000 by default"),
	},
};
