/* Runs queries. A report is a file in queries/ and a command that names this code. */
#pragma once

#include "analyze/io/session.h"

/* A command's `run`: the built-in query of the command's name, or that of --query-file. */
int run_report(struct invocation *call, struct error *err);
/* The same for any SQL. */
int run_query_text(struct invocation *call, const char *text, struct error *err);

/* Parses @text after what every report starts with: warnings, and checks of --time and -C. */
int report_parse(struct query *query, const char *text, const struct invocation *call,
		 struct error *err);
/* Parses @text, and opens the input with the tables that it reads. Always free both after it. */
int report_open(struct session *session, struct query *query, const char *text,
		struct invocation *call, struct error *err);
/* The text of --query-file, or else of the command's built-in query. NULL after a failure. */
const char *report_text(struct invocation *call, struct error *err);
/* Runs every section in order. With a NULL @sink, only errors and their setup. */
int report_write(struct session *session, const struct query *query, struct sink *sink,
		 struct error *err);
/* Runs the first @count sections to standard output, and takes them out of @query. */
int report_run_first(struct session *session, struct query *query, size_t count, struct error *err);
/* report_write() to the command's output. */
int report_deliver(struct session *session, const struct query *query, struct error *err);
