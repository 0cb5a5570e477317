/* The schema.sql of an export: every column of any exported trace, in the types of standard SQL. */
#pragma once

#include "base/containers/buffer.h"
#include "store/sql.h"

/*
 * Gives a list of columns for sqlite3_close(), or NULL. It starts with those of @earlier, which is
 * the schema.sql of a partitioned export, or empty.
 */
sqlite3 *export_schema_open(const char *earlier, struct error *err);
/* Adds the columns of @rows, which selects the whole of @table. */
int export_schema_add(sqlite3 *list, const char *table, sqlite3_stmt *rows, struct error *err);
/* With @is_partitioned, each table ends with the column that its folders' names give. */
int export_schema_put(sqlite3 *list, bool is_partitioned, struct buffer *text, struct error *err);
