/* Prints the fields in a row of an ev_ table as the kernel would. */
#pragma once

#include "base/containers/map.h"
#include "event/print/format.h"
#include "store/sql.h"
#include "symbols/symtab.h"

/* Zero it and call field_printer_start(). It must not move after that. */
struct field_printer {
	sqlite3 *db;
	const struct symtab *symbols;
	struct print_kernel kernel;
	sqlite3_stmt *strings;
	struct map known_symbols, fields_by_event;
	struct recent_text *recent;
	struct buffer long_text;
	struct arena arena;
};

struct field_layout {
	const struct print_format *format;
	uint32_t count;
};

/* @symbols is as for functions_register(). */
int field_printer_start(struct field_printer *printer, sqlite3 *db, const struct symtab *symbols,
			struct error *err);
/* @event is a row of event_types. The layout lasts as long as the printer. */
struct field_layout field_printer_describe(struct field_printer *printer, int64_t event,
					   const char *print_format);
/* @values has one for each field. The text ends with no line break, and lasts until the next. */
struct buffer *field_printer_text(struct field_printer *printer, const struct field_layout *layout,
				  const struct print_value *values);
void field_printer_free(struct field_printer *printer);
