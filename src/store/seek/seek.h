/*
 * A seeking table is a virtual table that gives the rows of a view or of an ev_ table, under the
 * same name. SQLite shows it the comparisons in a statement, which it hides from a view, and so it
 * reads only the rows of the time in question. It needs nothing in the file but `blocks`.
 *
 *   relation.h    the plain query, and which of its columns are times
 *   request.h     what a statement asks, and what the planner is told that this costs
 *   zones.h       where the rows of a time are stored
 *   row_index.h   an index in memory, for joins
 *   search.h      chooses between those two, probe by probe
 *   merge.h       joins the searches of a table that is a union of several
 *   policy.h      which tables seek inside kwork-analyze
 */
#pragma once

#include "base/selection.h"
#include "store/schema_batch.h"
#include "store/seek/relation.h"

/*
 * This query lists the ev_ tables that have rows and their short views, with a 1 beside each table.
 */
#define SEEKABLE_EVENT_NAMES                                                                       \
	"SELECT name, type = 'table' FROM main.sqlite_schema WHERE name IN "                       \
	"(SELECT table_name FROM main.event_types WHERE count UNION ALL "                          \
	"SELECT short_name FROM main.event_types WHERE count)"

/* Creates the TEMP views `selection` and `selected_cpus`, which every relation obeys. */
int seek_declare_selection(sqlite3 *db, const struct selection *selection, struct error *err);

/* Lets the schema @schema of @db have seeking tables, whose rows come from @source. */
void seek_register(sqlite3 *db, const char *schema, struct row_source source);
/* Creates one for the view or table @name, in place of any view of that name in @schema. */
int seek_create(sqlite3 *db, const char *schema, const char *name, struct error *err);
/* Does the same through @batch, which suits the ev_ tables, since they may be thousands. */
void seek_add_to_batch(struct schema_batch *batch, const char *schema, const char *name);
/*
 * Gives the empty schema @schema of @db a seeking table for each table and view of the connection
 * @source, which must be closed after @db.
 */
int seek_mirror(sqlite3 *db, const char *schema, sqlite3 *source, struct error *err);
