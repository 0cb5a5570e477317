/*
 * Which tables a command will read, so that a raw trace is loaded into those alone.
 *
 * The probe (probe.h) gives the exact answer for a statement that it can prepare. It cannot prepare
 * one that reads an ev_ table or a user's stored view, since only the input knows those. SQL has no
 * way to read a table without naming it or a view of it, so such a statement needs every table and
 * view that its text mentions. That can only be too much.
 */
#pragma once

#include "base/buffer.h"
#include "base/intern.h"
#include "store/sql.h"

/* As a table's name, this stands for every ev_ table. */
#define EVERY_EVENT_TABLE "ev_*"

/* Zeroed, it needs nothing. It must not move once it has been given SQL. */
struct needs {
	bool everything;
	bool names_events;	  /* Some name starts with ev_. */
	bool names_main;	  /* Some name may start with `main.` */
	struct intern_set names;  /* They are in lower case. */
	struct buffer unresolved; /* This is the SQL that the probe could not prepare. */
	sqlite3 *probe;
};

/* Adds what the statements in @sql read. Give all SQL in the order in which it will run. */
int needs_add_sql(struct needs *needs, const char *sql, struct error *err);
/* Adds the whole of @table, and what that depends on. False if there is no memory. */
bool needs_add(struct needs *needs, const char *table);
/* Adds whatever @sql mentions, without preparing it. False if there is no memory. */
bool needs_add_mentions(struct needs *needs, const char *sql);

/* Whether @name was asked for, apart from `everything`. */
bool needs_names(const struct needs *needs, const char *name);
bool needs_table(const struct needs *needs, const char *table);
/* Whether the SQL may read the object @name, which is not in the registry. */
bool needs_may_name(const struct needs *needs, const char *name);
/* A connection with every declared table and view, all empty, which @needs owns; or NULL. */
sqlite3 *needs_probe(struct needs *needs, struct error *err);
void needs_free(struct needs *needs);
