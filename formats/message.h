/* Makes the text of a marker, or of a trace_printk() from its format and packed arguments. */
#pragma once

#include "formats/trace.h"

/* Sets the message of @event, whose type has one. */
int message_make(struct trace *trace, struct event *event, struct error *err);
/* Accepts NULL. */
void message_maker_free(struct message_maker *maker);
