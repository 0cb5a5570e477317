/* Takes event formats from trace_options.formats_from, for a trace that lost its own. */
#pragma once

#include "formats/trace.h"

/* Adds the formats whose ids the trace does not describe. Call it before any type is used. */
int trace_borrow_formats(struct trace *trace, struct error *err);
/* Fails if @event's payload cannot be of its borrowed format: ids differ between boots. */
int trace_check_borrowed_format(struct trace *trace, const struct event *event, struct error *err);
