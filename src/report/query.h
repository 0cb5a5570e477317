/* A file of queries/, or a user's SQL, cut into sections by the directives between statements. */
#pragma once

#include "base/containers/arena.h"
#include "output/rows.h"
#include "report/parameters.h"

enum section_kind {
	SECTION_ROWS,	 /* Its rows are the result, in every format. */
	SECTION_TEXT,	 /* It gives more rows, in text output only. */
	SECTION_SETUP,	 /* run for its effect */
	SECTION_ERROR,	 /* The text of its first row fails the report. */
	SECTION_WARNING, /* The text of each row is a message. */
	SECTION_NOTE,
	SECTION_HEADLINE, /* No runner runs it. Its rows compare the trace with others. */
};

struct section {
	enum section_kind kind;
	const char *sql;
	const char *path;     /* of the user's file that `include-users` brought in; else NULL */
	unsigned first_line;  /* the line of its file on which `sql` starts */
	const char *if_table; /* If set, the section is run only where this table exists. */
	struct layout layout;
	bool is_presorted; /* Its rows come in their order even without its last ORDER BY. */
	bool is_plain; /* Its text has no directives, so its statements are taken as they stand. */
};

struct sort_key {
	const char *name, *sql;
};

/* It holds only the sections and keys whose conditions hold. Zeroed, it is empty. */
struct query {
	ARRAY(struct section) sections;
	ARRAY(struct sort_key) sort_keys;
	const char *default_classes; /* between spaces; NULL if not declared */
	bool has_statement;	/* This tells of the text parsed last, whatever the conditions. */
	bool skips_users_files; /* The caller may set it, to have `include-users` do nothing. */
	bool is_built_in; /* Without this, `presorted` does nothing, since an edit may belie it. */
	struct arena arena;
};

#define BUILTIN_QUERIES "queries/"

/* Gives the NAME in a @path that is @folder followed by NAME.sql, and NULL for any other. */
const char *query_name_of(const char *path, const char *folder, struct arena *arena);
/* Gives the built-in file queries/NAME.sql, or NULL. */
const char *query_builtin_text(const char *name);
/* Appends the sections of @text to @query. */
int query_parse(struct query *query, const char *text, const struct parameters *parameters,
		struct error *err);
/* Puts the @chosen keys, between commas, in place of the default order. */
int query_sort(struct query *query, const char *chosen, struct error *err);
/* Gives the size of the SQL before the order that -s may replace, or 0 if it has none. */
size_t section_size_before_order(const struct section *section);
/* Tells whether the SQL uses the value of :name, which is only one name, as released files do. */
bool query_compares_name(const struct query *query);
void query_free(struct query *query);
