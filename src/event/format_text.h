/* Reads a tracefs format file: its fields, and the tables of names in its print format. */
#pragma once

#include "event/event_type.h"

/* Fills in @type's fields from its format_text. A field line that makes no sense is left out. */
int format_text_parse(struct type_table *type_table, struct event_type *type, struct error *err);

struct value_name {
	uint64_t value;
	char name[32];
};

/*
 * Gives the `{ number, "name" }` pairs of the first __print_symbolic() or __print_flags() in the
 * print format, at most @room of them. Pairs that give an enum's name for the number are left out.
 */
size_t format_text_value_names(const struct event_type *type, struct value_name *names,
			       size_t room);
