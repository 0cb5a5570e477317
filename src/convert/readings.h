/*
 * Counters are read as running totals. In a cut, the first kept reading would then be credited with
 * all that came before it, so the increments of dropped samples are taken out of later totals.
 */
#pragma once

#include "base/array.h"
#include "base/intern.h"
#include "event/event.h"

/* Zeroed, it has seen nothing. */
struct readings {
	struct intern_set totals;
	ARRAY(struct counter_value) values;
};

/* Takes every sample with counters, and fills @kept for those that stay. False without memory. */
bool readings_rebase(struct readings *readings, const struct event *event, bool is_kept,
		     struct event_counters *kept);
void readings_free(struct readings *readings);
