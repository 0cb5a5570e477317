/* Which tables a command will read, so that a raw trace is loaded into those alone. */
#pragma once

#include "base/intern.h"
#include "store/sql.h"

/* As a table's name, this stands for every ev_ table. */
#define EVERY_EVENT_TABLE "ev_*"

/* Zeroed, it needs nothing. It must not move once it has been given SQL. */
struct needs {
	bool everything;
	bool names_events;	 /* Some name starts with ev_. */
	struct intern_set names; /* They are in lower case. */
	sqlite3 *probe;
};

/* Adds what the statements in @sql read. Give all SQL in the order in which it will run. */
int needs_add_sql(struct needs *needs, const char *sql, struct error *err);
/* Adds the whole of @table, and what that depends on. False if there is no memory. */
bool needs_add(struct needs *needs, const char *table);
bool needs_table(const struct needs *needs, const char *table);
/* A connection with every declared table and view, all empty, which @needs owns; or NULL. */
sqlite3 *needs_probe(struct needs *needs, struct error *err);
void needs_free(struct needs *needs);
