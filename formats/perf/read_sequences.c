#include "formats/perf/read_sequences.h"

#include <stdlib.h>

#define LONGEST_SEQUENCE (1U << 30)

static struct perf_sequence *start_sequence(struct sequence_builder *builder, int64_t time,
					    uint32_t file, uint64_t offset)
{
	struct perf_file *perf = builder->perf;
	int64_t rank = (int64_t)perf->sequences.count;

	builder->current = array_push(&perf->sequences);
	if (builder->current)
		*builder->current = (struct perf_sequence){
			.time = time,
			.offset = offset,
			.file = file,
			/* A backward buffer is dumped newest first. */
			.rank = perf->writes_backward && time ? -rank : rank,
		};
	return builder->current;
}

static int add_gap(struct sequence_builder *builder, int32_t cpu, int64_t start,
		   struct event_gap gap, struct error *err)
{
	struct perf_file *perf = builder->perf;
	struct perf_gap *slot = array_push(&perf->gaps);

	if (!slot || !start_sequence(builder, start, 0, perf->gaps.count - 1))
		return error_no_memory(err);
	*slot = (struct perf_gap){ gap, cpu };
	builder->current->rank = GAP_RANK + (int64_t)perf->gaps.count;
	builder->current = NULL;
	return 0;
}

/* A gap from the CPU's latest record to its next, or to @gap's end if that comes first. */
static int open_gap(struct sequence_builder *builder, int32_t cpu, struct event_gap gap,
		    struct error *err)
{
	struct cpu_history *history = &builder->cpus.items[cpu + 1];

	if (add_gap(builder, cpu, MIN(history->last, gap.end), gap, err) < 0)
		return -1;
	history->open_gap = builder->perf->sequences.count;
	return 0;
}

static void close_gap(struct sequence_builder *builder, struct cpu_history *history, int64_t time)
{
	struct perf_sequence *sequence = &builder->perf->sequences.items[history->open_gap - 1];
	struct event_gap *gap = &builder->perf->gaps.items[sequence->offset].gap;

	/* The kernel may stamp LOST later than the record that it precedes. */
	gap->end = MIN(gap->end, time);
	sequence->time = MIN(sequence->time, gap->end);
	history->open_gap = 0;
}

static int add_loss(struct sequence_builder *builder, const struct perf_record *record,
		    struct error *err)
{
	struct perf_file *perf = builder->perf;
	struct cursor cur = cursor_over(record->bytes + PERF_RECORD_HEADER_SIZE,
					record->size - PERF_RECORD_HEADER_SIZE, 0, perf->swap);
	const uint64_t count_mask =
		(UINT64_C(1) << 48) - 1; /* keeps sums of junk from overflowing */
	uint64_t first = cursor_u64(&cur), second = cursor_u64(&cur);
	uint64_t stream = cursor_u64(&cur); /* of a throttle: inherited counters share their id */
	bool timed = record->time > 0;
	struct event_gap gap = { timed ? record->time : GAP_OPEN_END, NO_VALUE, GAP_LOST };
	uintptr_t throttle;

	switch (record->type) {
	case PERF_RECORD_LOST:
		gap.count = (int64_t)(second & count_mask);
		builder->lost += (uint64_t)gap.count;
		/* The kernel never says 0. A converted trace does, for an unknown number. */
		if (!gap.count)
			gap.count = NO_VALUE;
		if (perf->writes_backward && timed)
			return add_gap(builder, record->cpu, record->time, gap, err);
		return open_gap(builder, record->cpu, gap, err);
	case PERF_RECORD_LOST_SAMPLES:
		gap.count = (int64_t)(first & count_mask);
		if (record->misc & PERF_MISC_LOST_TO_FILTER)
			return 0;
		if (timed)
			return add_gap(builder, record->cpu, record->time, gap, err);
		builder->lost_at_exit += (uint64_t)gap.count;
		return 0;
	case PERF_RECORD_THROTTLE:
		if (!timed)
			return 0;
		if (record->attr->pmu != PERF_TYPE_TRACEPOINT)
			gap.cause = GAP_THROTTLED;
		if (!map_put(&builder->throttled, stream, (void *)(perf->gaps.count + 1)))
			return error_no_memory(err);
		return add_gap(builder, record->cpu, record->time, gap, err);
	default:
		throttle = (uintptr_t)map_remove(&builder->throttled, stream);
		if (throttle && timed)
			perf->gaps.items[throttle - 1].gap.end =
				MAX(perf->gaps.items[throttle - 1].gap.end, record->time);
		return 0;
	}
}

static bool is_loss(uint32_t type)
{
	return type == PERF_RECORD_LOST || type == PERF_RECORD_LOST_SAMPLES ||
	       type == PERF_RECORD_THROTTLE || type == PERF_RECORD_UNTHROTTLE;
}

int sequences_add(struct sequence_builder *builder, const struct perf_record *record, uint32_t file,
		  uint64_t offset, struct error *err)
{
	struct perf_file *perf = builder->perf;
	struct perf_sequence *sequence = builder->current;
	bool timed = record->time != NO_VALUE;
	int64_t time = timed ? record->time : builder->time;

	if (unlikely((size_t)record->cpu + 1 >= builder->cpus.count) &&
	    !array_extend_to(&builder->cpus, (size_t)record->cpu + 2))
		return error_no_memory(err);
	if (likely(record->type == PERF_RECORD_SAMPLE))
		++*(timed ? &perf->timed_samples : &perf->untimed_samples);
	else if (record->attr && is_loss(record->type))
		return perf->trace->stated_gaps_are_complete ? 0 : add_loss(builder, record, err);

	if (likely(record->time > 0)) {
		struct cpu_history *history = &builder->cpus.items[record->cpu + 1];

		if (unlikely(history->open_gap))
			close_gap(builder, history, time);
		if (unlikely(time < history->first || !history->first))
			history->first = time;
		/* Without CPU numbers, the neighbour in the file is the best guide. */
		history->last = record->cpu < 0 ? time : MAX(history->last, time);
	}

	bool continues = sequence && time >= builder->time && sequence->file == file &&
			 sequence->offset + sequence->size == offset &&
			 sequence->size < LONGEST_SEQUENCE &&
			 !(perf->writes_backward && record->time > 0);

	if (unlikely(!continues)) {
		if (!record->attr)
			return 0;
		sequence = start_sequence(builder, time, file, offset);
		if (!sequence)
			return error_no_memory(err);
	}
	sequence->size += record->size;
	builder->time = time;
	return 0;
}

void sample_burst_measure(struct sample_burst *burst, const struct perf_file *perf,
			  const uint8_t *bytes, size_t size)
{
	struct sample_burst found = { .last_time = 1 };
	struct perf_record record;

	while (!perf->writes_backward &&
	       perf_place_usual(perf, &record, bytes + found.size, size - found.size) &&
	       likely(record.time >= found.last_time)) {
		if (unlikely(!found.count)) {
			found.first_time = record.time;
			found.cpu = record.cpu;
		} else if (unlikely(record.cpu != found.cpu)) {
			break;
		}
		found.last_time = record.time;
		found.size += record.size;
		found.count++;
	}
	*burst = found;
}

int sequences_add_burst(struct sequence_builder *builder, const struct sample_burst *burst,
			uint32_t file, uint64_t offset, struct error *err)
{
	const struct perf_record first = { .type = PERF_RECORD_SAMPLE,
					   .attr = builder->perf->attrs.items[0],
					   .time = burst->first_time,
					   .cpu = burst->cpu };

	if (sequences_add(builder, &first, file, offset, err) < 0)
		return -1;

	struct cpu_history *history = &builder->cpus.items[burst->cpu + 1];

	history->last = MAX(history->last, burst->last_time);
	builder->time = burst->last_time;
	builder->current->size += burst->size;
	builder->perf->timed_samples += burst->count - 1;
	return 0;
}

int sequences_add_damage(struct sequence_builder *builder, struct error *err)
{
	struct event_gap gap = { GAP_OPEN_END, NO_VALUE, GAP_DAMAGED };
	bool any_cpu = false;

	if (!array_extend_to(&builder->cpus, 1))
		return error_no_memory(err);
	for (size_t slot = builder->cpus.count; slot-- > 0;) {
		const struct cpu_history *history = &builder->cpus.items[slot];

		if (slot ? !history->first : any_cpu)
			continue;
		any_cpu = true;
		if (!history->open_gap && open_gap(builder, (int32_t)slot - 1, gap, err) < 0)
			return -1;
	}
	return 0;
}

static int compare_sequences(const void *left, const void *right)
{
	const struct perf_sequence *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->rank > b->rank) - (a->rank < b->rank);
}

int sequences_finish(struct sequence_builder *builder, struct error *err)
{
	struct perf_file *perf = builder->perf;
	int64_t end = 0;

	for (size_t slot = 0; slot < builder->cpus.count; slot++) {
		const struct cpu_history *history = &builder->cpus.items[slot];
		struct event_gap gap = { history->first, NO_VALUE, GAP_OVERWRITTEN };

		end = MAX(end, history->last);
		if (perf->writes_backward && history->first &&
		    add_gap(builder, (int32_t)slot - 1, 0, gap, err) < 0)
			return -1;
	}
	/* At exit perf repeats all losses. Any excess came too late for a LOST record. */
	if (builder->lost_at_exit > builder->lost) {
		struct event_gap gap = { end, (int64_t)(builder->lost_at_exit - builder->lost),
					 GAP_LOST };

		if (add_gap(builder, -1, end, gap, err) < 0)
			return -1;
	}
	for (size_t i = 0; i < perf->trace->stated_gaps.count; i++) {
		const struct stated_gap *stated = &perf->trace->stated_gaps.items[i];

		if (add_gap(builder, stated->cpu, stated->start, stated->gap, err) < 0)
			return -1;
	}
	if (perf->sequences.count)
		qsort(perf->sequences.items, perf->sequences.count, sizeof(struct perf_sequence),
		      compare_sequences);
	return 0;
}

void sequences_free(struct sequence_builder *builder)
{
	free(builder->cpus.items);
	map_free(&builder->throttled);
}
