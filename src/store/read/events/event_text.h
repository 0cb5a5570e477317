/* Gives the column `text` of `events`: the fields of a stored event, as the kernel prints them. */
#pragma once

#include "store/sql.h"
#include "symbols/symtab.h"

struct event_printer;

/* @symbols is as for functions_register(). Gives NULL after a failure. */
struct event_printer *event_printer_open(sqlite3 *db, const struct symtab *symbols,
					 struct error *err);
/* Makes the text the result of @context. @type_id is a row of event_types. */
int event_printer_give(struct event_printer *printer, int64_t type_id, int64_t seq,
		       sqlite3_context *context, struct error *err);
/* @printer may be NULL. */
void event_printer_close(struct event_printer *printer);
