/* Reads the `--: ` lines of a query file, which are comments to SQLite and directives to us. */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/buffer.h"

struct directive {
	char *conditions; /* what stands between [ and ], or "" */
	const char *word;
	char *rest;
	unsigned line;
};

/*
 * Calls @take for each directive of @text, whose strings last as long as @arena. The other lines
 * are appended to @sql, unless that is NULL, with an empty one for each directive. An error names
 * the line.
 */
int directives_read(const char *text, struct arena *arena, struct buffer *sql,
		    int (*take)(void *context, struct directive *directive, struct error *err),
		    void *context, struct error *err);
/* Tells whether it describes the report as a command, and so means nothing to a query. */
bool directive_declares_command(const struct directive *directive);
/* Cuts the first word off *@line. The word is "" at the end of the line. */
char *directive_next_word(char **line);
/*
 * Appends the "quoted text" in @line to *@text, which may be NULL. In it, \n is a new line and \R80
 * is a rule of 80 dashes.
 */
int directive_append_text(const char **text, const char *line, struct arena *arena,
			  struct error *err);
