/* The queries command lists the built-in SQL files, or prints one for the user to copy. */
#include "analyze/commands/commands.h"
#include "analyze/io/destination.h"
#include "base/embedded.h"
#include "base/suggest.h"
#include "report/query.h"

/* A file is described by the first sentence of its first line. */
static struct cell description_of(const struct embedded_file *file)
{
	const char *start = file->text + strspn(file->text, "- ");
	const char *line_end = start + strcspn(start, "\n"), *stop = strstr(start, ". ");

	return (struct cell){ .type = CELL_TEXT,
			      .bytes = start,
			      .size = (size_t)((stop && stop < line_end ? stop + 1 : line_end) -
					       start) };
}

static void list_queries(struct invocation *call, struct sink *sink)
{
	static const char *const columns[] = { "name", "description" };
	struct row_writer writer;

	row_writer_start(&writer, sink, invocation_row_style(call), columns, ARRAY_SIZE(columns));
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		const char *name = query_name_of(file->path, BUILTIN_QUERIES, &call->arena);

		if (name)
			row_writer_put(&writer,
				       (struct cell[]){ text_cell(name), description_of(file) });
	}
	row_writer_finish(&writer, true);
}

static int print_query(struct invocation *call, const char *name, struct sink *sink,
		       struct error *err)
{
	struct suggestion suggestion = { .typed = name };

	if (query_builtin_text(name)) {
		sink_put_text(sink, query_builtin_text(name));
		return 0;
	}
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if ((name = query_name_of(file->path, BUILTIN_QUERIES, &call->arena)))
			suggestion_offer(&suggestion, name);
	suggestion_explain(&suggestion, "query", err);
	return error_as_usage(err);
}

static int run_queries(struct invocation *call, struct error *err)
{
	struct destination *out = destination_open(parameter_text(call, "output"), err);

	if (!out)
		return -1;
	if (call->operands.count)
		return destination_close(
			out, print_query(call, call->operands.items[0], &out->sink, err), err);
	list_queries(call, &out->sink);
	return destination_close(out, 0, err);
}

const struct command queries_command = {
	.name = "queries",
	.operands = "[NAME]",
	.most_operands = 1,
	.summary = "List the SQL behind the reports, or print one to edit for --query-file",
	.example = "queries report -o mine.sql",
	.run = run_queries,
	.traits = WRITES_ROWS,
};
