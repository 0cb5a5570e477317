/* What the prompt does with a whole statement, or with a line that starts with a dot. */
#pragma once

#include "analyze/io/destination.h"
#include "analyze/io/session.h"

/* Set `session`, and leave the rest zero. */
struct conversation {
	struct session *session;
	struct destination *output; /* from .output; NULL for the terminal */
	bool shows_time;
	unsigned open_scripts; /* those of .read */
};

struct dot_command {
	const char *name, *argument, *help;
	int (*run)(struct conversation *talk, const char *argument, struct error *err);
};

/* It ends with a zeroed one. */
extern const struct dot_command dot_commands[];

int conversation_run_sql(struct conversation *talk, const char *sql, struct error *err);
/* Changes @line. A result of 1 asks to leave. */
int conversation_run_dot_command(struct conversation *talk, char *line, struct error *err);
/* Finishes the file of .output, which only then gets its name. */
int conversation_end_output(struct conversation *talk, struct error *err);
