/*
 * Which tables a command will read, so that a raw trace is loaded into those alone.
 *
 * The probe is a connection in which each declared table is an empty virtual table. SQLite cannot
 * plan a read of one without asking it how, and it names the columns that it wants when it asks.
 * So preparing a statement there reveals all that it reads, however the statement reaches it.
 *
 * The probe cannot prepare a statement that reads an ev_ table or a user's stored view, since only
 * the input knows those. SQL has no way to read a table without naming it or a view of it, so such
 * a statement needs every table and view that its text mentions. That can only be too much.
 */
#pragma once

#include "base/containers/buffer.h"
#include "base/containers/intern.h"
#include "base/containers/map.h"
#include "model/facts.h"
#include "store/sql.h"

struct schema_table;
struct schema_view;

/* As a table's name, this stands for every ev_ table. */
#define EVERY_EVENT_TABLE "ev_*"

/* For each kind of fact, bit N says that SQL reads column N of its table. */
struct read_columns {
	uint64_t of_facts[FACT_KINDS];
};

/* Zeroed, it needs nothing. It must not move once it has been given SQL. */
struct needs {
	bool everything;
	bool names_events;	  /* Some name starts with ev_. */
	bool names_main;	  /* Some name may start with `main.` */
	struct intern_set names;  /* in lower case */
	struct buffer unresolved; /* the SQL that the probe could not prepare */
	struct buffer users_sql;  /* what the user wrote, as opposed to the built-in reports */
	bool seeks_always;	  /* Any time may be asked for later, as at the prompt. */
	bool reads_no_view; /* So none is declared, which halves the time to open a database. */
	bool has_all_sql; /* No other SQL will run, so only the views that it names are declared. */
	struct map named_views; /* The probe has these, by the addresses of their schema_view. */
	struct map read_for_sources; /* tables, likewise; see needs_sources_of() */
	struct read_columns columns;
	bool reads_unprobed;	 /* Facts are read in some way that the probe does not see. */
	const char *attached_as; /* the name of its schema in the SQL, unless that is `main` */
	sqlite3 *probe;
	struct arena arena;
};

/* Adds what the statements in @sql read. Give all SQL in the order in which it will run. */
void needs_add_sql(struct needs *needs, const char *sql);
/* Adds the whole of the table @name, and what that depends on. */
void needs_add(struct needs *needs, const char *name);
/* Adds the declared table @name alone. It gets the rows for what is loaded anyway. */
void needs_add_in_part(struct needs *needs, const char *name);
/* Adds whatever @sql mentions, without preparing it. */
void needs_add_mentions(struct needs *needs, const char *sql);

/* Notes that the user wrote @sql, which may then get seeking tables. */
void needs_note_users_sql(struct needs *needs, const char *sql);

/* Whether @name was asked for, apart from `everything`. */
bool needs_names(const struct needs *needs, const char *name);
bool needs_table(const struct needs *needs, const char *table);
/* Whether the declared @table is needed, and not only in part. */
bool needs_whole_table(const struct needs *needs, const char *table);
/* Whether a column of @table that refers to `sources` may be read. */
bool needs_sources_of(const struct needs *needs, const struct schema_table *table);
/* Gives how many of the first columns of the table @facts may be read. */
size_t needs_leading_columns(const struct needs *needs, const struct schema_table *facts);
/* Whether the connection must have @view. */
bool needs_view(const struct needs *needs, const struct schema_view *view);
/* Whether the SQL may read the object @name, which is not in the registry. */
bool needs_may_name(struct needs *needs, const char *name);
/* Gives the probe, which has every declared table, and the views named so far. @needs owns it. */
sqlite3 *needs_probe(struct needs *needs);
void needs_free(struct needs *needs);
