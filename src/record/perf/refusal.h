#pragma once

#include "record/perf/counters.h"

/* Says why the kernel refused the set's `refused` event, and what may help. Gives -1. */
int explain_refusal(const struct event_set *set, struct error *err);
