/*
 * Counters are read as running totals. In a cut, the first kept reading would then be credited with
 * all that came before it, so the increments of dropped samples are taken out of later totals.
 */
#pragma once

#include "base/containers/array.h"
#include "base/containers/intern.h"
#include "event/event.h"

/* Zeroed, it has seen nothing. */
struct readings {
	struct intern_set totals;
	ARRAY(struct counter_value) values;
};

/* Takes every sample with counters, kept or not. The values last until the next call. */
struct event_counters readings_rebase(struct readings *readings, const struct event *event,
				      bool is_kept);
void readings_free(struct readings *readings);
