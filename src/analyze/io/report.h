/* Runs a query on a session, with rows to the command's output and messages to standard error. */
#pragma once

#include "analyze/io/session.h"
#include "report/runner.h"

/* A command's `run`. It runs the command's own file, or that of --query-file. */
int run_report(struct invocation *call, struct error *err);
/* The same for any SQL. */
int run_query_text(struct invocation *call, const char *text, struct error *err);

/* Gives the text of --query-file, or else of the command's own file. NULL tells of a failure. */
const char *report_text(struct invocation *call, struct error *err);

/*
 * Gives a new session its query: @text, after the warnings and the checks of --time and -C that
 * every report begins with. A NULL @text passes on the failure of report_text().
 */
int report_start(struct session *session, const char *text, struct error *err);
/* The same, and then it opens the command's input. */
int report_open(struct session *session, const char *text, struct error *err);
/* Gives the usual runner for an open session, which the caller may adjust. */
struct runner report_runner(struct session *session, struct sink *sink);
/* Runs the session's query. @sink may be NULL if the query has no rows. */
int report_write(struct session *session, struct sink *sink, struct error *err);
/* Runs only its checks, to learn before any output whether the trace can answer it. */
int report_check(struct session *session, struct error *err);
/* Runs it into the command's output. */
int report_deliver(struct session *session, struct error *err);
