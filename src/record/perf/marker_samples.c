#include "record/perf/marker_samples.h"

#include "formats/perf/write_record.h"

/* The kernel counts its own ids up from 1. */
#define MARKER_ID (UINT64_C(1) << 62)
/* Every event starts with a type of two bytes, two bytes of flags, and its task. */
#define COMMON_PID_OFFSET 4

static struct perf_event_attr marker_attr(const struct event_set *set)
{
	const struct perf_event_attr *dummy = &event_set_dummy(set)->attr;

	return (struct perf_event_attr){
		.type = PERF_TYPE_TRACEPOINT,
		.config = set->recording->markers.event_id,
		.size = dummy->size,
		.sample_period = 1,
		.sample_type = dummy->sample_type | PERF_SAMPLE_RAW,
		.read_format = dummy->read_format,
		.inherit = dummy->inherit,
		.sample_id_all = true,
		.use_clockid = true,
		.clockid = set->clock,
	};
}

int marker_add_event(struct perf_header *header, struct tracing_metadata *meta,
		     const struct event_set *set, struct error *err)
{
	const struct tracepoints *tracepoints = &set->recording->plan->tracepoints;
	struct perf_event_attr attr = marker_attr(set);
	const uint64_t id = MARKER_ID;

	if (!set->recording->markers.queues.count)
		return 0;
	if (tracepoint_add_format(tracepoints, MARKER_EVENT, meta, err) < 0)
		return -1;
	perf_header_add_event(header, &attr, MARKER_EVENT, &id, 1);
	return 0;
}

int marker_put_sample(struct buffer *out, const struct event_set *set, const struct marker *marker,
		      int cpu, struct error *err)
{
	const struct perf_event_attr attr = marker_attr(set);
	const uint8_t *payload = marker->payload;
	/* The marker names its thread alone. Readers know the process from other records. */
	const struct perf_written_sample sample = {
		.origin = { MARKER_ID, marker->time, -1,
			    (int32_t)load_u32(payload + COMMON_PID_OFFSET, false), (uint32_t)cpu },
		.payload = payload,
		.payload_size = marker->size,
	};

	return perf_put_sample(out, &attr, &sample, err);
}
