/*
 * Which stored events come from a second recording of their tracepoint. The model leaves those out.
 *
 * Schema 2 lists them in _repeats. In schema 1 the rows themselves must tell. A type that was
 * recorded twice has each row followed at once by a twin, which differs only in its time. If nearly
 * every other row at the start of a table is such a twin, then that table's twins are repeats.
 */
#pragma once

#include "base/containers/array.h"
#include "base/containers/buffer.h"
#include "store/sql.h"

/* One serves one ev_ table. */
struct repeats {
	sqlite3_stmt *rows; /* It selects the table's rows in order, and is the caller's. */
	sqlite3_stmt *listed;
	bool has_twins;
	ARRAY(struct buffer) latest; /* By CPU, this is the row that waits for a twin. */
	struct buffer values;
};

/* Readies a zeroed struct, and leaves @rows reset. */
int repeats_start(struct repeats *repeats, sqlite3_stmt *rows, struct error *err);
/* Gives 1 if the row that `rows` stands on is a repeat, 0 if not, or -1. Ask once for each row. */
int repeats_has_row(struct repeats *repeats, struct error *err);
void repeats_free(struct repeats *repeats);
