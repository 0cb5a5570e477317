/*
 * The ev_ tables and gaps of a database as a source of events, which the model takes like those of
 * a trace. Each row becomes a payload again, in a layout that is made up from event_fields.
 *
 * What the import did not store cannot come back: perf's own records of switches, names and
 * mappings, and the readings of counters.
 */
#pragma once

#include "base/heap.h"
#include "store/read/repeats.h"
#include "store/write/load.h"

/* Set the first three members and leave the rest zero. */
struct stored_events {
	struct event_source source; /* It comes from stored_events_source. */
	sqlite3 *db;
	bool (*wants)(const struct load_options *options, const struct event_type *type);

	/* By the id of each task in the model, this is its id in the database, or 0. */
	ARRAY(int64_t) task_ids;

	struct trace *trace;
	ARRAY(struct repeats) tables; /* By the index of a type, this has the rows of its table. */
	merge_heap heap;
	sqlite3_stmt *gaps;
	bool has_gap, top_was_given;
	struct intern_set strings; /* The `data` of each points to its address. */
	struct buffer payload;
	uint64_t stack;
};

/*
 * An event's call chain has one frame, whose address is the id of the stored chain. Free task_ids
 * after the load.
 */
extern const struct event_source stored_events_source;
