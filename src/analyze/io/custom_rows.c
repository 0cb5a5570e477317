#include "analyze/io/custom_rows.h"

#include "analyze/io/destination.h"
#include "report/runner.h"
#include "report/statement.h"

static int take_section(struct session *session, const char *sql, struct sink *sink,
			rows_taker *take, void *context, struct error *err)
{
	sqlite3_stmt *statement;
	int status;

	do {
		status =
			statement_prepare(session->db, &sql, session->call, false, &statement, err);
		if (status < 0 || !statement)
			return status;
		status = take(context, statement, sink, err);
		sqlite3_finalize(statement);
	} while (status == 0);
	return status;
}

int custom_rows_write(struct session *session, const struct query *query, struct sink *sink,
		      rows_taker *take, void *context, struct error *err)
{
	int status = 0;

	for (size_t i = 0; status == 0 && i < query->sections.count; i++) {
		struct section *section = &query->sections.items[i];
		struct query alone = { .sections = { section, 1, 1 }, .has_directives = true };

		if (section->kind == SECTION_ROWS)
			status = take_section(session, section->sql, sink, take, context, err);
		else if (section->kind != SECTION_TEXT)
			status = report_write(session, &alone, sink, err);
	}
	return status;
}

static int write_output(struct session *session, const struct query *query,
			const struct custom_output *output, struct error *err)
{
	struct destination *out = destination_open(parameter_text(session->call, "output"), err);

	if (!out)
		return -1;

	int status =
		destination_compress(out, output->compression.kind, output->compression.level, err);

	sink_put_text(&out->sink, output->head);
	if (status == 0)
		status = custom_rows_write(session, query, &out->sink, output->take,
					   output->context, err);
	if (status == 0)
		sink_put_text(&out->sink, output->foot);
	return destination_close(out, status, err);
}

int custom_rows_deliver(struct invocation *call, const struct custom_output *output,
			struct error *err)
{
	struct query query = { 0 };
	struct session session;
	int status = session_start(&session, call, err);

	if (status == 0)
		status = report_parse(&query, query_builtin_text(output->query), call, err);
	if (status == 0)
		status = session_need_query(&session, &query, err);
	if (status == 0)
		status = session_open(&session, NULL, err);
	/* A refusal must come before the first byte of output. */
	if (status == 0)
		status = report_write(&session, &query, NULL, err);
	if (status == 0)
		status = write_output(&session, &query, output, err);
	session_close(&session);
	query_free(&query);
	return status;
}
