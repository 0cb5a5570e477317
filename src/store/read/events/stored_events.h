/*
 * The ev_ tables and gaps of a database as a source of events, which the model takes like those of
 * a trace. Each row becomes a payload again, in a layout that is made up from event_fields.
 *
 * What the import did not store cannot come back: perf's own records of switches, names and
 * mappings, and the readings of counters.
 */
#pragma once

#include "store/write/load.h"

/* By each id that the model gives out anew, this has the id in the database, or 0. */
typedef ARRAY(int64_t) id_map;

struct stored_events {
	struct event_source source; /* Set it to stored_events_source. */
	sqlite3 *db;
	bool only_spans;  /* Events that no span can depend on are left out. */
	id_map *task_ids; /* The load fills it. */
};

/*
 * The address of an event's first frame is the id of its stored call chain. Only the events of
 * locks have more frames, with their names.
 */
extern const struct event_source stored_events_source;
