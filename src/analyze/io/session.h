/* A session is one input, opened as a database with the tables that a command needs. */
#pragma once

#include "analyze/options/invocation.h"
#include "report/filters.h"
#include "store/read/database.h"

/* Start it, say what is needed, and open it. Close it whatever the results were. */
struct session {
	struct invocation *call;
	struct needs needs;
	struct input input;
	const char *input_name;		/* If set, messages use it in place of the path. */
	const struct work_class *pairs; /* It is what --pair declares, or NULL. */
	struct database database;
	sqlite3 *db;
	/* report_start() fills the queries. They and the filters are as struct runner describes. */
	struct query query, originals;
	struct filters filters;
	bool is_one_of_several; /* If so, warnings name the input. */
};

int session_start(struct session *session, struct invocation *call, struct error *err);
int session_need_query(struct session *session, const struct query *query, struct error *err);
/* Opens @path, or if that is NULL the command's input. Gives 0, -1 or WRONG_USAGE. */
int session_open(struct session *session, const char *path, struct error *err);
/* Opens only the file, for commands that read the events themselves. */
int session_open_input(struct session *session, const char *path, struct error *err);
struct load_options session_load_options(struct session *session);
void session_close(struct session *session);
