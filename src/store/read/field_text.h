/* This prints the fields in a row of an ev_ table as the kernel would. */
#pragma once

#include "base/limits.h"
#include "event/print/format.h"
#include "store/read/database.h"

/* These columns of an ev_ table stand before the event's own. */
enum {
	EVENT_COLUMN_TIME,
	EVENT_COLUMN_CPU,
	EVENT_COLUMN_TID,
	LEADING_EVENT_COLUMNS
};
/* These stand after them, and are counted back from the number of columns. */
enum {
	SEQ_FROM_END = 1,
	STACK_FROM_END = 2,
	FLAGS_FROM_END = 4,
	TASK_FROM_END = 5
};

/*
 * Gives the fields of the row @event of event_types, or NULL. They have no offsets, and the array
 * has room for one more.
 */
struct field *stored_fields_read(sqlite3 *db, int64_t event, struct arena *arena, uint32_t *count,
				 struct error *err);

/* Zero it and call field_printer_start(). It must not move after that. */
struct field_printer {
	struct database *database;
	struct print_kernel kernel;
	sqlite3_stmt *strings;
	struct map known_symbols;
	struct print_value values[LIMIT_FIELDS + 1];
	struct arena arena;
};

struct field_layout {
	const struct print_format *format;
	uint32_t count;
};

int field_printer_start(struct field_printer *printer, struct database *database,
			struct error *err);
/* @event is a row of event_types. @layout lasts as long as the printer. */
int field_printer_describe(struct field_printer *printer, int64_t event, const char *print_format,
			   struct field_layout *layout, struct error *err);
/* @row starts with the table's columns. */
void field_printer_put(struct field_printer *printer, const struct field_layout *layout,
		       sqlite3_stmt *row, struct buffer *out);
void field_printer_free(struct field_printer *printer);
