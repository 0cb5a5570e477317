#include "formats/perf/index/sequences.h"

#include <stdlib.h>

#define LONGEST_SEQUENCE (1U << 30)
/* This keeps sums of junk from overflowing. */
#define LOSS_COUNT_MASK ((UINT64_C(1) << 48) - 1)

static void start_sequence(struct sequence_builder *builder, int64_t time, uint32_t file,
			   uint64_t offset)
{
	struct perf_file *perf = builder->perf;
	int64_t rank = (int64_t)perf->sequences.count;

	builder->current = array_push(&perf->sequences);
	*builder->current = (struct perf_sequence){
		.time = time,
		.offset = offset,
		.file = file,
		/* A backward buffer is dumped newest first. */
		.rank = perf->writes_backward && time ? -rank : rank,
	};
}

static void add_gap(struct sequence_builder *builder, int32_t cpu, int64_t start,
		    struct event_gap gap)
{
	struct perf_file *perf = builder->perf;

	*array_push(&perf->sequences) =
		(struct perf_sequence){ .time = start,
					.offset = perf->gaps.count,
					.rank = GAP_RANK + 1 + (int64_t)perf->gaps.count };
	*array_push(&perf->gaps) = (struct perf_gap){ gap, cpu };
	builder->current = NULL;
}

/* Adds a gap from the CPU's latest record to its next, or to @gap's end if that comes first. */
static void open_gap(struct sequence_builder *builder, int32_t cpu, struct event_gap gap)
{
	struct cpu_history *history = &builder->cpus.items[cpu + 1];

	add_gap(builder, cpu, MIN(history->last, gap.end), gap);
	history->open_gap = builder->perf->sequences.count;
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

/* A copy (copies.h) may hold a LOST record. The CPU has then gone on since the same one. */
static bool repeats_loss(struct cpu_history *history, struct event_gap loss)
{
	bool repeats = history->last > loss.end && history->last_loss.end == loss.end &&
		       history->last_loss.count == loss.count;

	history->last_loss = loss;
	return repeats;
}

static void add_loss(struct sequence_builder *builder, const struct perf_record *record)
{
	struct perf_file *perf = builder->perf;
	struct cursor cur = perf_record_body(perf, record, 0);
	uint64_t first = cursor_u64(&cur), second = cursor_u64(&cur);
	uint64_t stream = cursor_u64(&cur); /* of a throttle: inherited counters share their id */
	bool timed = record->time > 0;
	struct event_gap gap = { timed ? record->time : GAP_OPEN_END, NO_VALUE, GAP_LOST };

	if (record->type == PERF_RECORD_LOST) {
		/* The kernel never says 0. A converted trace does, for an unknown number. */
		if (second & LOSS_COUNT_MASK)
			gap.count = (int64_t)(second & LOSS_COUNT_MASK);
		if (record->cpu >= 0 && !perf->writes_backward &&
		    repeats_loss(&builder->cpus.items[record->cpu + 1], gap))
			return;
		builder->lost += second & LOSS_COUNT_MASK;
		if (perf->writes_backward && timed)
			add_gap(builder, record->cpu, record->time, gap);
		else
			open_gap(builder, record->cpu, gap);
	} else if (record->type == PERF_RECORD_LOST_SAMPLES &&
		   !(record->misc & PERF_MISC_LOST_TO_FILTER)) {
		gap.count = (int64_t)(first & LOSS_COUNT_MASK);
		if (timed)
			add_gap(builder, record->cpu, record->time, gap);
		else
			builder->lost_at_exit += (uint64_t)gap.count;
	} else if (record->type == PERF_RECORD_THROTTLE && timed) {
		if (record->attr->pmu != PERF_TYPE_TRACEPOINT)
			gap.cause = GAP_THROTTLED;
		add_gap(builder, record->cpu, record->time, gap);
		map_put(&builder->throttled, stream, (void *)perf->gaps.count);
	} else if (record->type == PERF_RECORD_UNTHROTTLE) {
		uintptr_t throttle = (uintptr_t)map_remove(&builder->throttled, stream);

		if (throttle && timed)
			perf->gaps.items[throttle - 1].gap.end =
				MAX(perf->gaps.items[throttle - 1].gap.end, record->time);
	}
}

static bool is_loss(uint32_t type)
{
	return type == PERF_RECORD_LOST || type == PERF_RECORD_LOST_SAMPLES ||
	       type == PERF_RECORD_THROTTLE || type == PERF_RECORD_UNTHROTTLE;
}

void sequences_add(struct sequence_builder *builder, const struct perf_record *record,
		   uint32_t file, uint64_t offset)
{
	struct perf_file *perf = builder->perf;
	const struct perf_sequence *sequence = builder->current;
	bool timed = record->time != NO_VALUE;
	int64_t time = timed ? record->time : builder->time;

	if (unlikely((size_t)record->cpu + 1 >= builder->cpus.count))
		array_extend_to(&builder->cpus, (size_t)record->cpu + 2);
	if (record->type == PERF_RECORD_SAMPLE) {
		perf->timed_samples += timed;
		perf->untimed_samples += !timed;
	} else if (record->attr && is_loss(record->type)) {
		if (!perf->trace->stated_gaps_are_complete)
			add_loss(builder, record);
		return;
	}

	if (likely(record->time > 0)) {
		struct cpu_history *history = &builder->cpus.items[record->cpu + 1];

		if (unlikely(history->open_gap))
			close_gap(builder, history, time);
		if (unlikely(time < history->first || !history->first))
			history->first = time;
		/* Without CPU numbers, the neighbour in the file is the best guide. */
		history->last = record->cpu < 0 ? time : MAX(history->last, time);
	}

	/* A backward buffer steps back with every record. */
	bool steps_back = record->cpu >= 0 && record->time > 0 && !perf->writes_backward &&
			  copies_add(&builder->copies, perf, record->cpu, file, time,
				     (struct dump){ offset, record->size, time });
	bool continues = sequence && !steps_back && time >= builder->time &&
			 sequence->file == file && sequence->offset + sequence->size == offset &&
			 sequence->size < LONGEST_SEQUENCE &&
			 !(perf->writes_backward && record->time > 0);

	if (unlikely(!continues)) {
		if (!record->attr)
			return;
		start_sequence(builder, time, file, offset);
	}
	builder->current->size += record->size;
	builder->time = time;
}

void sample_burst_measure(struct sample_burst *burst, const struct perf_file *perf,
			  const uint8_t *bytes, size_t size)
{
	const uint8_t *at = bytes, *end = bytes + size;
	struct perf_record record;

	*burst = (struct sample_burst){ .last_time = 1 };
	if (perf->writes_backward || !perf_place_usual(perf, &record, at, size) || !record.time)
		return;

	int64_t first_time = record.time, last_time;
	int32_t cpu = record.cpu;
	uint32_t count = 0;

	do {
		last_time = record.time;
		at += record.size;
		count++;
	} while (perf_place_usual(perf, &record, at, (size_t)(end - at)) &&
		 likely(record.time >= last_time) && likely(record.cpu == cpu));
	*burst = (struct sample_burst){ first_time, last_time, (uint32_t)(at - bytes), count, cpu };
}

void sequences_add_burst(struct sequence_builder *builder, const struct sample_burst *burst,
			 uint32_t file, uint64_t offset)
{
	const struct perf_record first = { .type = PERF_RECORD_SAMPLE,
					   .attr = builder->perf->attrs.items[0],
					   .time = burst->first_time,
					   .cpu = burst->cpu };

	sequences_add(builder, &first, file, offset);

	struct cpu_history *history = &builder->cpus.items[burst->cpu + 1];

	copies_add(&builder->copies, builder->perf, burst->cpu, file, burst->first_time,
		   (struct dump){ offset, burst->size, burst->last_time });
	history->last = MAX(history->last, burst->last_time);
	builder->time = burst->last_time;
	builder->current->size += burst->size;
	builder->perf->timed_samples += burst->count - 1;
}

void sequences_add_damage(struct sequence_builder *builder)
{
	struct event_gap gap = { GAP_OPEN_END, NO_VALUE, GAP_DAMAGED };
	bool any_cpu = false;

	array_extend_to(&builder->cpus, 1);
	for (size_t slot = builder->cpus.count; slot-- > 0;) {
		const struct cpu_history *history = &builder->cpus.items[slot];

		/* The slot for no CPU comes last, and is needed only if no CPU has had a record. */
		if (slot ? !history->first : any_cpu)
			continue;
		any_cpu = true;
		if (!history->open_gap)
			open_gap(builder, (int32_t)slot - 1, gap);
	}
}

static int compare_sequences(const void *left, const void *right)
{
	const struct perf_sequence *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->rank > b->rank) - (a->rank < b->rank);
}

void sequences_finish(struct sequence_builder *builder)
{
	struct perf_file *perf = builder->perf;
	int64_t end = 0, excess = (int64_t)(builder->lost_at_exit - builder->lost);

	for (size_t slot = 0; slot < builder->cpus.count; slot++) {
		const struct cpu_history *history = &builder->cpus.items[slot];
		struct event_gap gap = { history->first, NO_VALUE, GAP_OVERWRITTEN };

		end = MAX(end, history->last);
		if (perf->writes_backward && history->first)
			add_gap(builder, (int32_t)slot - 1, 0, gap);
	}
	/* At exit perf repeats all losses. Any excess came too late for a LOST record. */
	if (excess > 0)
		add_gap(builder, -1, end, (struct event_gap){ end, excess, GAP_LOST });
	for (size_t i = 0; i < perf->trace->stated_gaps.count; i++) {
		const struct stated_gap *stated = &perf->trace->stated_gaps.items[i];

		add_gap(builder, stated->cpu, stated->start, stated->gap);
	}
	if (perf->sequences.count)
		qsort(perf->sequences.items, perf->sequences.count, sizeof(struct perf_sequence),
		      compare_sequences);
}

void sequences_free(struct sequence_builder *builder)
{
	free(builder->cpus.items);
	map_free(&builder->throttled);
	copies_free(&builder->copies);
}
