/* One input, opened as a database with the tables that a command needs. */
#pragma once

#include "analyze/options/invocation.h"
#include "report/filters.h"
#include "store/read/database.h"

/* session_start(), then say what is needed, then session_open(). Always session_close(). */
struct session {
	struct invocation *call;
	struct needs needs;
	struct input input;
	const char *input_name;		/* for messages, if not its path */
	const struct work_class *pairs; /* what --pair declares, or NULL */
	struct database database;
	sqlite3 *db;
	/* report_start() fills the queries. They and the filters are as struct runner describes. */
	struct query query, originals;
	struct filters filters;
	bool is_one_of_several; /* so that warnings must name the input */
};

int session_start(struct session *session, struct invocation *call, struct error *err);
int session_need_query(struct session *session, const struct query *query, struct error *err);
/* Opens @path, or if that is NULL the command's input. Gives 0, -1 or WRONG_USAGE. */
int session_open(struct session *session, const char *path, struct error *err);
/* The first half of session_open(), for commands that read the events themselves. */
int session_open_input(struct session *session, const char *path, struct error *err);
struct load_options session_load_options(struct session *session);
void session_close(struct session *session);

/* Whether the input would come from a pipe, for want of a name. */
bool stdin_is_pipe(void);
