#pragma once

#include "record/backend.h"
#include "record/ftrace/instance.h"

/* Sets an instance's clock, buffers, filters, events and tracer, leaving tracing off. */
int ftrace_set_up(struct instance *instance, const struct recording *recording, struct error *err);
