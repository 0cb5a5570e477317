/* The html command runs the reports, and puts their rows in a page that draws them. */
#include "config.h"

#include <stdlib.h>

#include "analyze/commands/commands.h"
#include "analyze/io/destination.h"
#include "analyze/io/report.h"
#include "analyze/options/subjects.h"
#include "html/page.h"
#include "html/timeline.h"

#define MOST_ROWS 2000
#define MOST_WAITS 200
#define USUAL_WAITS 10
#define USUAL_STRETCHES 150000
#define ANCHORS "anchors"

/*
 * A part is a query whose rows the page shows. A `rows` section of a report is the dataset of that
 * report's name. In queries/html/, its `head` names it.
 */
struct part {
	const char *query;
	const char *flag;  /* It names a parameter to turn on, or is NULL. */
	bool has_all_work; /* run with every class of kernel work */
	bool explains;	   /* It takes the command's own options. */
};

static const struct part parts[] = {
	{ .query = "info" },
	{ .query = "html/summary" },
	{ .query = "report", .flag = "all_classes", .has_all_work = true },
	{ .query = "latency", .has_all_work = true },
	{ .query = "sched-latency" },
	{ .query = "top" },
	{ .query = "hcall", .flag = "latency" },
	{ .query = "counters", .flag = "by_nothing" },
	{ .query = "html/histograms" },
	{ .query = "html/waits", .explains = true },
	{ .query = "html/longest" },
};

struct prepared_part {
	struct parameters parameters;
	struct query query;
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
	const struct part *running;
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
}

static int prepare_part(struct page_job *job, size_t index, struct error *err)
{
	const struct parameter_table *options = &job->session.call->parameters.options;
	const struct part *part = &parts[index];
	struct prepared_part *prepared = &job->parts[index];
	struct parameter_table *own = &prepared->parameters.options;

	for (size_t i = 0; part->explains && i < options->count; i++)
		parameter_table_put(own, options->items[i].name, options->items[i].value);
	parameter_table_put(own, "text", integer_cell(part->explains));
	if (part->flag)
		parameter_table_put(own, part->flag, integer_cell(1));
	if (part->has_all_work)
		parameter_table_put(own, "kwork", text_cell(buffer_text(&job->all_work)));
	if (query_parse(&prepared->query, query_builtin_text(part->query), &prepared->parameters,
			err) < 0)
		return -1;
	session_need_query(&job->session, &prepared->query);
	return 0;
}

/* The page shows every message. An error ends only the part, which the trace cannot answer. */
static int add_note(const struct runner *runner, enum section_kind kind, const char *text,
		    struct error *err)
{
	struct page_job *job = runner->context;
	const char *copy = arena_strdup(&job->session.call->arena, text);

	(void)err;
	*array_push(&job->notes) =
		(struct page_note){ { text_cell(job->running->query), text_cell(copy) } };
	return kind == SECTION_ERROR;
}

static int add_anchors(struct page_job *job, sqlite3_stmt *rows, struct error *err)
{
	int status;

	while ((status = sql_step(rows, err)) > 0) {
		struct timeline_anchor *anchor = array_push(&job->timeline.anchors);

		anchor->cpu = sqlite3_column_int64(rows, 0);
		anchor->start = MAX(sqlite3_column_int64(rows, 1), job->timeline.from);
		anchor->end =
			MIN(MAX(sqlite3_column_int64(rows, 2), anchor->start), job->timeline.to);
	}
	return status;
}

static int add_dataset(void *context, const struct section *section, sqlite3_stmt *statement,
		       struct error *err)
{
	struct page_job *job = context;
	bool is_own = !strncmp(job->running->query, "html/", 5);
	const char *name = is_own ? section->layout.head : job->running->query;

	if (!strcmp(name, ANCHORS))
		return add_anchors(job, statement, err);
	return dataset_put_rows(&job->out, name, statement, is_own ? SIZE_MAX : MOST_ROWS, err);
}

static int run_part(struct page_job *job, size_t index, struct error *err)
{
	const struct selection *selection = &job->session.call->selection;
	struct parameter_table *own = &job->parts[index].parameters.options;
	struct runner runner = report_runner(&job->session, NULL);

	parameter_table_put(own, "from_ns", integer_cell(selection->from));
	parameter_table_put(own, "to_ns", integer_cell(selection->to));
	runner.parameters = &job->parts[index].parameters;
	runner.take_rows = add_dataset;
	runner.take_message = add_note;
	runner.context = job;
	job->running = &parts[index];
	/* Reports choose the names of their temporary tables freely. */
	if (sql_run(runner.db, err, "SAVEPOINT part") < 0 ||
	    runner_run(&runner, &job->parts[index].query, err) < 0)
		return -1;
	return sql_run(runner.db, err, "ROLLBACK TO part; RELEASE part");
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
		if (run_part(job, i, err) < 0)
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
	.summary = "One self-contained page: the reports, histograms, a timeline and the worst waits",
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
		       "explain only the waits of this task or work"),
		OPTION("pid", 'p', "PIDS", parse_ids_option,
		       "explain only the waits of these processes"),
		OPTION("tid", 't', "TIDS", parse_ids_option,
		       "explain only the waits of these threads"),
		OPTION("detail", 0, "N", parse_count_option,
		       "how many single stretches the timeline keeps; 150000 by default"),
	},
};
