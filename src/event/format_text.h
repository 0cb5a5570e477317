/* Reads the fields of a tracefs format file. */
#pragma once

#include "event/event_type.h"

/* Fills in @type's fields from its format_text. A field line that makes no sense is left out. */
int format_text_parse(struct type_table *type_table, struct event_type *type, struct error *err);
