#include "record/perf/readings.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/messages.h"
#include "formats/perf/write_record.h"

/* Gives 1 if it put a sample, 0 if the counter has nothing to say, or -1. */
static int put_reading(struct buffer *out, const struct opened_event *event,
		       struct counter *counter, clockid_t clock, struct error *err)
{
	struct {
		uint64_t value, enabled_ns, running_ns, id;
	} reading;
	ssize_t got = read(counter->fd, &reading, sizeof(reading));

	if (got < 0)
		return error_errno(err, "cannot read %s", event->planned->name);
	/* A pinned event that lost its place on the PMU reads as empty. */
	if (got != sizeof(reading))
		return 0;

	struct counter_value value = { .id = counter->id, .value = reading.value };
	struct perf_written_sample sample = {
		.origin = { counter->id, (uint64_t)clock_ns(clock), -1, -1,
			    (uint32_t)counter->cpu },
		.period = reading.value - counter->latest,
		.counters = { .values = &value,
			      .count = 1,
			      .enabled_ns = (int64_t)reading.enabled_ns,
			      .running_ns = (int64_t)reading.running_ns },
	};

	counter->latest = reading.value;
	return perf_put_sample(out, &event->attr, &sample, err) < 0 ? -1 : 1;
}

int64_t readings_put(struct buffer *out, const struct event_set *set, struct error *err)
{
	int64_t count = 0;

	for (size_t i = 0; i < set->events.count; i++) {
		const struct opened_event *event = &set->events.items[i];

		for (size_t j = 0; event->is_counted && j < event->counters.count; j++) {
			int put =
				put_reading(out, event, &event->counters.items[j], set->clock, err);

			if (put < 0)
				return -1;
			count += put;
		}
	}
	return count;
}

uint64_t readings_trim(struct buffer *samples, size_t keep)
{
	uint64_t count = 0;
	size_t at = 0;

	for (; samples->size - at > keep; count++)
		at += load_u16(samples->data + at + offsetof(struct perf_event_header, size),
			       false);
	if (at) {
		samples->size -= at;
		memmove(samples->data, samples->data + at, samples->size);
	}
	return count;
}

void readings_print_totals(const struct event_set *set)
{
	for (size_t i = 0; i < set->events.count; i++) {
		const struct opened_event *event = &set->events.items[i];
		const struct planned_event *planned = event->planned;
		uint64_t total = event->closed_total;

		if (!event->is_counted)
			continue;
		for (size_t j = 0; j < event->counters.count; j++)
			total += event->counters.items[j].latest;
		if (planned->scale > 0)
			note("%s counted %" PRIu64 ", or %.2f %s", planned->name, total,
			     (double)total * planned->scale,
			     planned->unit ? planned->unit : "scaled");
		else
			note("%s counted %" PRIu64, planned->name, total);
	}
}
