#pragma once

#include "record/backend.h"
#include "record/ftrace/instance.h"

/* Sets an instance's clock, buffers, filters and events, leaving tracing off. */
int ftrace_set_up(const struct instance *instance, const struct recording *recording,
		  struct error *err);
