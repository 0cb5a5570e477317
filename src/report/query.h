/* A file of queries/, or a user's SQL: statements, and the `--:` lines that say how to use them. */
#pragma once

#include "analyze/options/invocation.h"
#include "base/buffer.h"

enum section_kind {
	SECTION_ROWS,	 /* the result, in every format */
	SECTION_TEXT,	 /* more rows, in text output only */
	SECTION_SETUP,	 /* run for its effect */
	SECTION_ERROR,	 /* its first row's text fails the command */
	SECTION_WARNING, /* each row's text goes to standard error */
	SECTION_NOTE,
};

struct section {
	enum section_kind kind;
	const char *sql;
	struct layout layout;
};

/* Only the sections whose conditions hold for the invocation are here. */
struct query {
	ARRAY(struct section) sections;
	bool has_directives;
	struct arena arena;
};

/* The built-in file queries/NAME.sql, or NULL. */
const char *query_builtin_text(const char *name);
/* Adds to the zeroed @query, and applies -s. Gives 0, -1 or WRONG_USAGE. */
int query_parse(struct query *query, const char *text, const struct invocation *call,
		struct error *err);
/* Appends the keys that -s takes, between commas. @text may be NULL. */
void query_list_sort_keys(const char *text, struct buffer *keys);
void query_free(struct query *query);
