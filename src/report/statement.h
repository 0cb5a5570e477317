/* One SQL statement: its parameters from the command line, and its rows as cells. */
#pragma once

#include "analyze/options/invocation.h"
#include "store/sql.h"

/*
 * Prepares the first statement in *@sql, binds @call's parameters, and moves *@sql past it.
 * *@statement is NULL at the end. A parameter that is not set is NULL, or with @strict an error.
 */
int statement_prepare(sqlite3 *db, const char **sql, const struct invocation *call, bool strict,
		      sqlite3_stmt **statement, struct error *err);
/*
 * The same query with only the columns that the output shows, so that the rest are not worked out.
 * NULL if it has no others, or cannot be narrowed. @layout may be NULL.
 */
sqlite3_stmt *statement_narrow(sqlite3_stmt *statement, const struct invocation *call,
			       const struct layout *layout);
/* Valid until the next step. */
struct cell statement_cell(sqlite3_stmt *statement, int column);
struct cell value_cell(sqlite3_value *value);
/* Runs it to its end, and gives the number of rows, or -1. @layout may be NULL. */
int64_t statement_write_rows(sqlite3_stmt *statement, struct sink *sink, struct row_style style,
			     const struct layout *layout, struct error *err);
