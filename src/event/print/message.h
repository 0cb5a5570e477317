/* Makes the text of a marker, or of a trace_printk() from its format and packed arguments. */
#pragma once

#include "event/event_type.h"
#include "event/print/printf.h"

/* Sets the message of @event, whose type has one. It replaces the contents of @text. */
void message_make(struct event *event, const struct print_kernel *kernel, struct buffer *text);
