/* Finds when an input starts and ends, and its date, before a command loads it. */
#pragma once

#include "formats/trace.h"
#include "store/sql.h"

/* These are as in the table `meta`. Each is NO_VALUE if it is unknown. */
struct extent {
	int64_t first_ns, last_ns;
	int64_t wall_offset_ns; /* Added to a time of the trace, it gives the time since 1970. */
	bool is_old_import;	/* A version that kept no dates imported it. */
};

/* Only a pass over all of a raw trace finds its end, so that is left out unless @wants_end. */
int extent_read(struct extent *extent, const struct input *input,
		const struct trace_options *options, bool wants_end, struct error *err);
int extent_of_database(struct extent *extent, sqlite3 *db, struct error *err);
