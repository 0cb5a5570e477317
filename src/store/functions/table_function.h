/*
 * A table function is a table-valued SQL function that reads the stored facts and gives integers.
 * It seeks through the table `blocks`, so a raw trace and a database answer alike. A new one is a
 * struct table_function and an entry in table_functions[].
 */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/buffer.h"
#include "base/containers/map.h"
#include "store/scan/fact_scan.h"

#define MOST_TABLE_ARGUMENTS 16

/* Each mention of a function in a statement has one. A join uses it again for each outer row. */
struct table_call {
	sqlite3_vtab_cursor cursor;
	struct buffer rows; /* The function appends one int64_t a column. NO_VALUE is NULL. */
	struct map memo;    /* The function may keep things in these three between calls. */
	struct buffer kept;
	struct arena arena;
	void *unfinished; /* The function sets it while `resume` has more rows to give. */
	int status;	  /* SQLITE_OK until something fails, and then ends the statement */
	struct map statements;
	struct fact_scan *scans[FACT_KINDS];
	size_t row;
	int64_t arguments[MOST_TABLE_ARGUMENTS]; /* for the hidden columns; `call` may set them */
	int64_t rowid;
};

struct table_function {
	const char *name;
	const char *columns; /* They are in brackets. The arguments come last, marked HIDDEN. */
	size_t row_size;     /* in bytes, and leaves out the arguments */
	int argument_count;
	int optional_count; /* This many of the last may be left out, and are then NULL pointers. */
	const char *
		reads; /* This query names the tables that `call` reads, so that they are loaded. */
	void (*call)(struct table_call *call, sqlite3_value **arguments); /* NULL gives no rows. */
	void (*resume)(struct table_call *call); /* It appends the next rows of a long result. */
	void (*release)(void *unfinished); /* It frees that, if the rest of the rows go unread. */
	/* If this is set, it hears of each plan to read the table. Bit N stands for column N. */
	void (*on_plan)(const struct table_function *function, uint64_t columns);
};

/* all that SQL may call, and then NULL */
extern const struct table_function *const table_functions[];

/* It costs nothing until a statement names it. @function must outlive the connection. */
void table_function_register(sqlite3 *db, const struct table_function *function);

/*
 * Starts the query @sql, which must be a constant, since it is prepared only once. @parameters has
 * a value for each ?N, or is NULL if the caller binds them. After a failure this gives NULL.
 */
sqlite3_stmt *table_query(struct table_call *call, const char *sql, const int64_t *parameters);
/* Ends the statement that has called the function. */
void table_call_fail(struct table_call *call, int status, const char *message);
/* Reads the next row of @query, which may be NULL, as one int64_t a column. False means none. */
bool table_next(struct table_call *call, sqlite3_stmt *query, void *row);

/* Starts a pass as fact_scan_start() does, in place of any earlier one. NULL means a failure. */
struct fact_scan *table_scan(struct table_call *call, const char *table, int64_t from, int64_t to);
/* Reads the next fact of @scan, which may be NULL. False means none. */
bool table_next_fact(struct table_call *call, struct fact_scan *scan, void *fact);

/* Does the same with no copy, for a long pass. Gives the fact's integers, perhaps in @spare, or
 * NULL. */
static inline const void *table_view_fact(struct table_call *call, struct fact_scan *scan,
					  void *spare)
{
	const void *ready = likely(call->status == SQLITE_OK) ? fact_scan_ready(scan) : NULL;

	return likely(ready) ? ready : table_next_fact(call, scan, spare) ? spare : NULL;
}
