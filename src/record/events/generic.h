/* The events that perf_event_open() knows by number on every architecture. */
#pragma once

#include <stdbool.h>

#include "base/util.h"

struct generic_event {
	char name[32];
	const char *alias; /* or NULL */
	uint32_t type;
	uint64_t config;
};

/*
 * Gives the event at @index, or false past the last. Hardware events come first, then software
 * events, then caches.
 */
bool generic_event_at(size_t index, struct generic_event *event);
bool generic_event_find(const char *name, struct generic_event *event);
