/* Queries whose rows become something other than text, CSV or JSON tables. */
#pragma once

#include "analyze/io/session.h"
#include "analyze/options/compression.h"

/* Runs a prepared statement of a `rows` section to its end. */
typedef int rows_taker(void *context, sqlite3_stmt *statement, struct sink *sink,
		       struct error *err);

/* As report_write(), but @take writes the rows. */
int custom_rows_write(struct session *session, const struct query *query, struct sink *sink,
		      rows_taker *take, void *context, struct error *err);

struct custom_output {
	const char *query; /* a built-in one's name */
	const char *head, *foot;
	rows_taker *take;
	void *context;
	struct compression_choice compression;
};

/* From the command's input to its -o. */
int custom_rows_deliver(struct invocation *call, const struct custom_output *output,
			struct error *err);
