/* The schema in queries/schema/, and which of its tables a piece of SQL needs. */
#pragma once

#include "base/intern.h"
#include "base/selection.h"
#include "store/sql.h"

#define SCHEMA_APPLICATION_ID 0x6b77726b /* "kwrk" */
#define SCHEMA_VERSION 1

/* A database in memory with every fixed table and view, all empty. NULL after a failure. */
sqlite3 *schema_open_empty(struct error *err);
/* Creates the table of totals @name, TEMP or not. */
int schema_create_totals(sqlite3 *db, const char *name, bool temporary, struct error *err);
/* Hides the stored views behind this version's own, which show only @selection. */
int schema_create_temporary_views(sqlite3 *db, const struct selection *selection,
				  struct error *err);

/* As a table's name in struct needs, it stands for every ev_ table. */
#define EVERY_EVENT_TABLE "ev_*"

/* The tables to build from a raw trace. Zeroed, it is none. */
struct needs {
	bool everything;
	bool names_events;	 /* some name starts with ev_ */
	struct intern_set names; /* in lower case; may hold words that name no table */
};

/* Adds what the statements in @sql read. @empty is from schema_open_empty(). */
int needs_add_sql(struct needs *needs, sqlite3 *empty, const char *sql, struct error *err);
/* False if there is no memory. */
bool needs_add(struct needs *needs, const char *table);
bool needs_table(const struct needs *needs, const char *table);
void needs_free(struct needs *needs);
