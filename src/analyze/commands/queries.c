/* The queries command lists the built-in SQL files, or prints one for the user to copy. */
#include "analyze/commands/commands.h"
#include "analyze/io/destination.h"
#include "base/embedded.h"
#include "base/suggest.h"
#include "report/query.h"

#define FOLDER "queries/"
#define SUFFIX ".sql"

/* Gives NULL if the file is no query. */
static const char *name_of(struct invocation *call, const struct embedded_file *file)
{
	const char *suffix = strstr(file->path, SUFFIX);

	if (strncmp(file->path, FOLDER, strlen(FOLDER)) != 0 || !suffix)
		return NULL;

	const char *name = file->path + strlen(FOLDER);

	return arena_copy(&call->arena, name, (size_t)(suffix - name));
}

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

static int list_queries(struct invocation *call, struct sink *sink, struct error *err)
{
	static const char *const columns[] = { "name", "description" };
	struct row_writer writer;
	int status = row_writer_start(&writer, sink, invocation_row_style(call), NULL, columns,
				      ARRAY_SIZE(columns), err);

	if (status < 0)
		return -1;
	for (const struct embedded_file *file = embedded_files; status == 0 && file->path; file++) {
		struct cell row[] = { text_cell(name_of(call, file)), description_of(file) };

		if (row[0].type == CELL_TEXT)
			status = row_writer_put(&writer, row, err);
	}
	row_writer_finish(&writer, status == 0);
	return status;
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
		if ((name = name_of(call, file)))
			suggestion_offer(&suggestion, name);
	suggestion_explain(&suggestion, "query", err);
	return WRONG_USAGE;
}

static int run_queries(struct invocation *call, struct error *err)
{
	struct destination *out = destination_open(parameter_text(call, "output"), err);

	if (!out)
		return -1;

	int status = call->operands.count
			     ? print_query(call, call->operands.items[0], &out->sink, err)
			     : list_queries(call, &out->sink, err);

	return destination_close(out, status, err);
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
