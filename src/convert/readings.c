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

static uint64_t rebase(struct readings *readings, const struct event *event, bool is_kept,
		       uint64_t id, enum quantity quantity, uint64_t value)
{
	const uint64_t key[] = { id, event->counters->per_thread ? event->tid : 0, quantity };
	struct interned *entry = intern(&readings->totals, key, sizeof(key));

	if (!entry->data)
		entry->data = arena_alloc(&readings->totals.arena, sizeof(struct running_total));

	struct running_total *total = entry->data;

	/* A total that falls has started again, as when a tid is reused. */
	if (value < total->latest)
		*total = (struct running_total){ 0 };
	if (!is_kept)
		total->dropped += value - total->latest;
	total->latest = value;
	return value - total->dropped;
}

static int64_t rebase_time(struct readings *readings, const struct event *event, bool is_kept,
			   enum quantity quantity, int64_t time)
{
	if (time == NO_VALUE || !event->counters->count)
		return 0;
	return (int64_t)rebase(readings, event, is_kept, event->counters->values[0].id, quantity,
			       (uint64_t)time);
}

struct event_counters readings_rebase(struct readings *readings, const struct event *event,
				      bool is_kept)
{
	struct event_counters kept = *event->counters;

	array_extend_to(&readings->values, kept.count);
	for (uint32_t i = 0; i < kept.count; i++) {
		struct counter_value *value = &readings->values.items[i];

		*value = kept.values[i];
		value->value =
			rebase(readings, event, is_kept, value->id, QUANTITY_VALUE, value->value);
	}
	kept.values = readings->values.items;
	kept.enabled_ns = rebase_time(readings, event, is_kept, QUANTITY_ENABLED, kept.enabled_ns);
	kept.running_ns = rebase_time(readings, event, is_kept, QUANTITY_RUNNING, kept.running_ns);
	return kept;
}

void readings_free(struct readings *readings)
{
	intern_free(&readings->totals);
	free(readings->values.items);
}
