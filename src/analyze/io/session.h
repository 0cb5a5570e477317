/* A session is one input, opened as a database with the tables that a command needs. */
#pragma once

#include "analyze/options/invocation.h"
#include "report/filters.h"
#include "store/read/database.h"

/* Make it with session_of(), say what is needed, and open it. Close it whatever the results. */
struct session {
	struct invocation *call;
	struct needs needs;
	struct input input;
	const char *input_name;		/* If set, messages use it in place of the path. */
	const struct work_class *pairs; /* what --pair declares, or NULL */
	struct database database;
	sqlite3 *db;
	/* report_start() fills the queries. They and the filters are as struct runner describes. */
	struct query query, originals;
	struct filters filters;
	bool moves_window;	/* It must be set before opening, for session_move_window(). */
	bool is_one_of_several; /* If so, warnings name the input. */
	bool is_attached;	/* If so, --kallsyms and --vmlinux are not meant for it. */
	ARRAY(struct session *) attached; /* those of --attach, which close with this one */
	bool was_refused; /* An `error` section has found that the input cannot answer the query. */
};

struct session session_of(struct invocation *call);
void session_need_query(struct session *session, const struct query *query);
/* Needs the ev_ tables of the events that @pattern may name. */
void session_need_event(struct session *session, const char *pattern);
/* Appends the items of the list in the parameter @name, which last as long as the invocation. */
int session_read_list(struct session *session, const char *name, struct word_list *items,
		      struct error *err);
/* Opens @path, or if that is NULL the command's input. */
int session_open(struct session *session, const char *path, struct error *err);
/* Opens only the file, and places --time in it, for commands that read the events themselves. */
int session_open_input(struct session *session, const char *path, struct error *err);
/* Selects another part of what --time and -C chose. */
int session_move_window(struct session *session, const struct selection *selection,
			struct error *err);
struct load_options session_load_options(struct session *session);
void session_close(struct session *session);
