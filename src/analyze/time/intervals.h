/* With --interval, a report is run on one window of a recording after another. */
#pragma once

#include "analyze/options/invocation.h"

extern const struct option_spec interval_option;

/* Tells whether that option was given. A report's own option of the same name does not count. */
bool wants_intervals(const struct invocation *call);
int run_intervals(struct invocation *call, struct error *err);
