/* SQLite calls that report through struct error. */
#pragma once

/* In the loadable extension, this turns every call of SQLite into one of the host's own copy. */
#ifdef KWORK_EXTENSION
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3
#else
#include <sqlite3.h>
#endif

#include "base/containers/buffer.h"
#include "base/error.h"

/* Sets @err from the connection's latest failure. */
void sql_describe_failure(sqlite3 *db, struct error *err);
#define sql_error(db, err) (sql_describe_failure(db, err), error_result())
/* Whether that failure was one to write, for which the SQL is not to blame. */
bool sql_failed_to_write(sqlite3 *db);

/* This SQL gives the value of @key in the table `meta`. */
#define SQL_META(key) "(SELECT value FROM meta WHERE key = '" key "')"

/* These take the patterns of sqlite3_mprintf(): %Q quotes text, and "%w" a name. */
int sql_run(sqlite3 *db, struct error *err, const char *pattern, ...);
/* Gives NULL after a failure. */
sqlite3_stmt *sql_prepare(sqlite3 *db, struct error *err, const char *pattern, ...);
/* Gives 1 if the query has a row, 0 if it has none, or -1. */
int sql_exists(sqlite3 *db, struct error *err, const char *pattern, ...);
/* Appends to @sql. */
void sql_put(struct buffer *sql, const char *pattern, ...);
/* Steps @rows to its end, and appends them to @values, which holds the rows of a VALUES clause. */
int sql_put_rows(struct buffer *values, sqlite3_stmt *rows, struct error *err);
/*
 * Steps @rows to its end, and keeps them in @db as the new TEMP table @name, which SQLite moves to
 * a temporary file as it grows. @rows may be of another connection, or a failure of sql_prepare().
 */
int sql_store_rows(sqlite3 *db, const char *name, sqlite3_stmt *rows, struct error *err);

/* Gives a connection to an empty database, from which no statement can reach a file. */
sqlite3 *sql_open_memory(void);

/* For use with SCOPED(). */
static inline void sql_close(sqlite3 **db)
{
	sqlite3_close(*db);
}

static inline void sql_finalize(sqlite3_stmt **statement)
{
	sqlite3_finalize(*statement);
}

/* A statement that ends with its scope, as in `SCOPED_STATEMENT *rows = sql_prepare(...)`. */
#define SCOPED_STATEMENT SCOPED(sql_finalize) sqlite3_stmt

/* Gives 1 with a row, 0 at the end, or -1. It passes on the failure of sql_prepare(), a NULL. */
int sql_step(sqlite3_stmt *statement, struct error *err);
/* Steps once, and resets the statement for its next parameters. */
int sql_step_once(sqlite3_stmt *statement, struct error *err);

/* NULL is NO_VALUE, both ways. */
int64_t sql_value_integer(sqlite3_value *value);
void sql_bind_integer(sqlite3_stmt *statement, int index, int64_t value);
/* Gives each parameter of @statement the column of @row that has its place. */
void sql_bind_row(sqlite3_stmt *statement, sqlite3_stmt *row);

static inline int64_t sql_integer(sqlite3_stmt *statement, int column)
{
	return sql_value_integer(sqlite3_column_value(statement, column));
}

#define SQL_WORD_LETTERS "abcdefghijklmnopqrstuvwxyz_ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define SQL_LONGEST_NAME 512

/* SQLite ignores case in names. Copies @name in lower case, with no NUL, and gives its size. */
size_t sql_fold_name(char lower[SQL_LONGEST_NAME], const char *name, size_t size);
/* Gives the next word of @text that starts with @prefix in any case, from @at on; or NULL. */
const char *sql_find_word(const char *text, const char *at, const char *prefix);
/* Gives what follows the comments, white space and semicolons at the start of @text. */
const char *sql_skip_comments(const char *text);
/* Finds @name as a whole word outside comments and strings, or gives NULL. */
const char *sql_find_name(const char *text, const char *name);
/* Whether @text may name @name. Comments and strings count too. */
bool sql_mentions(const char *text, const char *name);
/* Whether the schema "main" or "temp" has a table @name. A view does not count. */
bool sql_has_table(sqlite3 *db, const char *schema, const char *name);
/* Whether @name is a table or a view that works. */
bool sql_can_read(sqlite3 *db, const char *name);

static inline const char *sql_text(sqlite3_stmt *statement, int column)
{
	return (const char *)sqlite3_column_text(statement, column);
}
