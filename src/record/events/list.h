#pragma once

#include "record/options.h"

/* Prints the events that match --list's pattern, in the layout of perf list. */
int list_events(const struct options *options, struct error *err);
