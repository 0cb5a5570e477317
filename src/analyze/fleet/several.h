/* Runs a report on each of several traces, and joins the results. */
#pragma once

#include "analyze/options/invocation.h"

/* Runs the command of @call. If it is a report and has one input, that is all. */
int run_on_each_trace(struct invocation *call, struct error *err);
