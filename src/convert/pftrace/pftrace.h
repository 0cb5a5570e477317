/* Writes Perfetto's own format from the rows of queries/pftrace.sql. */
#pragma once

#include "convert/pftrace/packets.h"
#include "store/sql.h"

/* Set the sink and the codec of `packets`, and leave the rest zero. */
struct pftrace {
	struct packets packets;
	int64_t track_count;
};

/* Steps one statement to its end. */
int pftrace_write(struct pftrace *trace, sqlite3_stmt *rows, struct error *err);
