/* The schema.sql of an export: every column of any exported trace, in the types of standard SQL. */
#pragma once

#include "base/containers/buffer.h"
#include "store/sql.h"

/* Each type can hold the values of those before it, and its name sorts after theirs. */
#define INTEGER_TYPE "BIGINT"
#define REAL_TYPE "DOUBLE PRECISION"
#define TEXT_TYPE "VARCHAR"

/* A partitioned folder whose schema.sql lacks this line may have its columns in any order. */
#define ALIGNED_REMARK                                                                             \
	"-- Each file has the columns of its table in this order, but may lack the last ones.\n"

/*
 * Gives a list of columns for export_schema_close(), or NULL. It starts with those of @earlier,
 * which is the schema.sql of a partitioned export, or empty.
 */
sqlite3 *export_schema_open(const char *earlier, struct error *err);
/* In a partitioned folder, a table's own column `trace` makes way for the partition's name. */
const char *export_column_name(const char *name, bool is_partitioned);
/* A new column goes to the end of its table. A known one keeps its place, and may get a wider type.
 */
int export_schema_declare(sqlite3 *list, const char *table, const char *name, const char *type,
			  struct error *err);
/* Declares the columns of @rows, which selects the whole of @table. */
int export_schema_add(sqlite3 *list, const char *table, sqlite3_stmt *rows, bool is_partitioned,
		      struct error *err);
/* Declares the columns of the list @other. */
int export_schema_merge(sqlite3 *list, sqlite3 *other, struct error *err);
/* These select the tables' names, and a table's column names and types in order. */
sqlite3_stmt *export_schema_tables(sqlite3 *list, struct error *err);
sqlite3_stmt *export_schema_columns(sqlite3 *list, const char *table, struct error *err);

/* For SCOPED(). */
static inline void export_schema_close(sqlite3 **list)
{
	sqlite3_close(*list);
}

/* With @is_partitioned, each table ends with the column that its folders' names give. */
int export_schema_put(sqlite3 *list, bool is_partitioned, struct buffer *text, struct error *err);
