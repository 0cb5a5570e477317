/* The events that a pair rule names, checked against the trace. */
#pragma once

#include "store/read/pairs.h"

/* The columns of the statement. Keys go on from the last. */
enum {
	PAIR_SEQUENCE,
	PAIR_IS_BEGIN,
	PAIR_TIME,
	PAIR_CPU,
	PAIR_TASK,
	PAIR_STACK,
	PAIR_NAME,
	PAIR_FIRST_KEY,
};

/*
 * Both events in the order of the stream, or NULL. *@stays_on_cpu tells whether the key holds a run
 * to one CPU.
 */
sqlite3_stmt *pair_events_select(sqlite3 *db, const struct pair_rule *rule, bool *stays_on_cpu,
				 struct error *err);
/* The event without its system. */
const char *pair_event_name(const char *event);
