/* What is needed to read stored events: the ev_ tables' columns, and their kernel. */
#pragma once

#include "formats/trace.h"
#include "store/sql.h"

/* The columns of an ev_ table that stand before the event's own. */
enum {
	EVENT_COLUMN_TIME,
	EVENT_COLUMN_CPU,
	EVENT_COLUMN_TID,
	LEADING_EVENT_COLUMNS
};
/* Those that stand after them, counted back from the number of columns. */
enum {
	SEQ_FROM_END = 1,
	STACK_FROM_END = 2,
	FLAGS_FROM_END = 4,
	TASK_FROM_END = 5
};

static inline int64_t column_from_end(sqlite3_stmt *row, int back)
{
	return sql_integer(row, sqlite3_column_count(row) - back);
}

/* Reads what the table `meta` says of the kernel and the cover. What it points to is in @arena. */
int stored_info_read(sqlite3 *db, struct arena *arena, struct trace_info *info, struct error *err);
/* @hex may be NULL. */
struct build_id stored_build_id(const char *hex);

/* The fields of one event type have no offsets, and the array has room for one more. */
struct stored_fields {
	struct field *items;
	uint32_t count;
};

/* Reads all of event_fields, which has no index, into @by_event and @arena. */
int stored_fields_read(sqlite3 *db, struct map *by_event, struct arena *arena, struct error *err);
/* @event is a row of event_types. */
struct stored_fields stored_fields_of(const struct map *by_event, int64_t event,
				      struct arena *arena);
