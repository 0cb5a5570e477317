/* The schema.sql of an export: every column that any exported trace has, in types of standard SQL.
 */
#pragma once

#include "analyze/io/destination.h"
#include "store/sql.h"

/* Each can hold the values of those before it. */
enum portable_type {
	PORTABLE_UNKNOWN,
	PORTABLE_INTEGER,
	PORTABLE_REAL,
	PORTABLE_TEXT,
};

struct portable_schema {
	sqlite3 *db;
};

/* Call portable_schema_free() even after a failure. */
int portable_schema_start(struct portable_schema *schema, struct error *err);
/* Takes in what an earlier export wrote to @path, if that exists. */
int portable_schema_read(struct portable_schema *schema, const char *path, struct error *err);
/* Adds the columns of @rows, whose values were @seen to be of these types. */
int portable_schema_add(struct portable_schema *schema, const char *table, sqlite3_stmt *rows,
			const enum portable_type *seen, struct error *err);
/* With @is_partitioned, each table ends with the column that its folders' names give. */
int portable_schema_write(struct portable_schema *schema, const char *path, bool is_partitioned,
			  struct error *err);
void portable_schema_free(struct portable_schema *schema);
