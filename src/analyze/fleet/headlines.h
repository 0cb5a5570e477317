/*
 * A report's `headline` sections give the few figures by which traces are compared. Each job sends
 * its own as SQL, which fills the table `headlines` of parts/compare-traces.
 */
#pragma once

#include "analyze/io/session.h"
#include "base/files/file.h"

/* A job calls this once its rows are written. It sends something even if there is no headline. */
int headlines_send(struct session *session, struct error *err);

/* Close it with functions_close(). */
sqlite3 *headlines_open(void);
int headlines_take(sqlite3 *db, const struct file *reply, struct error *err);
int headlines_skip(sqlite3 *db, const char *trace, struct error *err);
int headlines_compare(sqlite3 *db, struct sink *sink, struct error *err);
