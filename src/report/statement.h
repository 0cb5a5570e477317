/* Binds the parameters of one SQL statement, and reads its rows as cells. */
#pragma once

#include "output/rows.h"
#include "report/query.h"
#include "store/sql.h"

/* @value is a number, text or NULL. */
void statement_bind(sqlite3_stmt *statement, int index, const struct cell *value);
/* Binds those of its parameters that have a value. */
void statement_bind_given(sqlite3_stmt *statement, const struct parameters *parameters);
/* Tells whether the text layout uses the column of this @name. */
bool layout_shows(const struct layout *layout, const char *name);
/*
 * Prepares the first statement in *@sql, which points into @section, binds its parameters, and
 * moves *@sql past it. *@statement is NULL at the end.
 */
int statement_prepare(sqlite3 *db, const struct section *section, const char **sql,
		      const struct parameters *parameters, sqlite3_stmt **statement,
		      struct error *err);
/*
 * Gives the query with only the columns that the output shows, so that the rest are not worked out.
 * The result is NULL if it has no others, or cannot be narrowed. @layout may be NULL.
 */
sqlite3_stmt *statement_narrow(sqlite3_stmt *statement, const struct parameters *parameters,
			       const struct layout *layout);
/* Never gives NULL. The first step may prepare the statement again, which moves the name. */
const char *statement_column_name(sqlite3_stmt *statement, int column);
/* The cell is valid until the next step. */
struct cell statement_cell(sqlite3_stmt *statement, int column);
struct cell value_cell(sqlite3_value *value);
/* Adds the function that statement_write_rows() needs for a presorted section. */
void statement_register(sqlite3 *db);
/*
 * Runs a statement of @section to its end, and gives the number of rows, or -1. If @layout is NULL,
 * a report's columns whose names start with _ are left out. A failed write shows in @sink.
 */
int64_t statement_write_rows(sqlite3_stmt *statement, const struct section *section,
			     const struct parameters *parameters, struct sink *sink,
			     struct row_style style, const struct layout *layout,
			     struct error *err);
