#include "convert/readings.h"

#include <stdlib.h>

enum quantity {
	QUANTITY_VALUE,
	QUANTITY_ENABLED,
	QUANTITY_RUNNING,
};

struct running_total {
	uint64_t latest, dropped;
};

static bool rebase(struct readings *readings, const struct event *event, bool is_kept, uint64_t id,
		   enum quantity quantity, uint64_t *value)
{
	const uint64_t key[] = { id, event->counters->per_thread ? event->tid : 0, quantity };
	struct interned *entry = intern(&readings->totals, key, sizeof(key));

	if (entry && !entry->data)
		entry->data = arena_alloc(&readings->totals.arena, sizeof(struct running_total));
	if (!entry || !entry->data)
		return false;

	struct running_total *total = entry->data;

	/* A total that falls has started again, as when a tid is reused. */
	if (*value < total->latest)
		*total = (struct running_total){ 0 };
	if (!is_kept)
		total->dropped += *value - total->latest;
	total->latest = *value;
	*value -= total->dropped;
	return true;
}

bool readings_rebase(struct readings *readings, const struct event *event, bool is_kept,
		     struct event_counters *kept)
{
	const struct event_counters *counters = event->counters;
	int64_t *times[] = { &kept->enabled_ns, &kept->running_ns };

	if (!array_extend_to(&readings->values, counters->count))
		return false;
	*kept = *counters;
	kept->values = readings->values.items;
	for (uint32_t i = 0; i < counters->count; i++) {
		struct counter_value *value = &readings->values.items[i];

		*value = counters->values[i];
		if (!rebase(readings, event, is_kept, value->id, QUANTITY_VALUE, &value->value))
			return false;
	}
	for (size_t i = 0; i < ARRAY_SIZE(times) && counters->count; i++) {
		uint64_t time = *times[i] == NO_VALUE ? 0 : (uint64_t)*times[i];

		if (*times[i] != NO_VALUE && !rebase(readings, event, is_kept, kept->values[0].id,
						     QUANTITY_ENABLED + i, &time))
			return false;
		*times[i] = (int64_t)time;
	}
	return true;
}

void readings_free(struct readings *readings)
{
	intern_free(&readings->totals);
	free(readings->values.items);
}
