/* The text of markers and of trace_printk(), which the kernel stores as a format and arguments. */
#pragma once

#include "formats/trace.h"

/* Sets the message of @event, whose type has one. */
int message_make(struct trace *trace, struct event *event, struct error *err);
/* Accepts NULL. */
void message_maker_free(struct message_maker *maker);
