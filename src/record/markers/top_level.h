/* The top-level trace buffer, which belongs to others and is only looked at. */
#pragma once

#include <stdint.h>

/*
 * Gives how many entries it has ever been given, which are markers as long as it traces nothing.
 * If it has events or a tracer, the result is NO_VALUE.
 */
int64_t top_level_count(const char *tracefs);
