/*
 * A table function is a table-valued SQL function that reads the stored facts and gives integers.
 * A new one is a struct table_function, a line in functions_register(), and a row of
 * function_reads[] in store/needs.c that names the tables it reads.
 */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/map.h"
#include "store/sql.h"

/* Each mention of a function in a statement has one. A join uses it again for each outer row. */
struct table_call {
	sqlite3_vtab_cursor cursor;
	struct buffer rows; /* The function appends one int64_t a column. NO_VALUE is NULL. */
	struct map memo;    /* The function may keep things here and in `arena` between calls. */
	struct arena arena;
	int status; /* This is SQLITE_OK until something fails, and then ends the statement. */
	struct map statements;
	size_t row;
};

struct table_function {
	const char *name;
	const char *columns; /* The arguments come last, and each is marked HIDDEN. */
	size_t row_size;     /* This is in bytes, and leaves out the arguments. */
	int argument_count;
	void (*call)(struct table_call *call, sqlite3_value **arguments);
};

int table_function_register(sqlite3 *db, const struct table_function *function, struct error *err);

/*
 * Starts the query @sql, which must be a constant, since it is prepared only once. @parameters has
 * a value for each ?N, or is NULL if the caller binds them. After a failure this gives NULL.
 */
sqlite3_stmt *table_query(struct table_call *call, const char *sql, const int64_t *parameters);
/* Reads the next row of @query, which may be NULL, as one int64_t a column. False means none. */
bool table_next(struct table_call *call, sqlite3_stmt *query, void *row);
