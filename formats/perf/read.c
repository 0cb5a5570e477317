/* The second pass merges the sequences into one stream. read.h has a worked example. */
#include "formats/perf/read.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/files/codec.h"
#include "formats/perf/read_deferred.h"

/* Buffers shrink as more sequences are open, so that together they stay in the cache. */
#define BUFFERS_TOTAL ((size_t)1 << 20)
#define BUFFER_LARGEST ((size_t)64 << 10)
#define BUFFER_SMALLEST ((size_t)4 << 10)
#define QUEUE_SIZE 64

struct open_sequence {
	struct perf_sequence sequence;
	const struct perf_record *record, *queue_end; /* `record` is the next to go out */
	int64_t time;				      /* of the last one placed */
	struct buffer block;
	uint64_t block_offset;
	size_t at; /* in the block, of the first record that is not placed */
	/* Records are placed in batches, which lets the CPU work on several at once. */
	struct perf_record queue[QUEUE_SIZE];
};

static bool probe(const uint8_t *head, size_t size)
{
	static const char *const magics[] = { "PERFILE2", "2ELIFREP", "PERFFILE", "ELIFFREP" };

	for (size_t i = 0; i < ARRAY_SIZE(magics) && size >= 8; i++)
		if (!memcmp(head, magics[i], 8))
			return true;
	return false;
}

static int open_perf(struct trace *trace, struct error *err)
{
	struct perf_file *perf = trace->state = allocate(1, sizeof(*perf));

	perf->trace = trace;
	*array_push(&perf->files) = trace->input->file;
	if (perf_read_header(perf, err) < 0 || perf_index(perf, err) < 0 ||
	    perf_bind_types(perf, err) < 0)
		return -1;
	perf_state_cover(perf);
	for (size_t i = 0; i < perf->sequences.count; i++)
		trace->bytes_total += perf->sequences.items[i].size;
	trace->info.format = arena_printf(
		&trace->arena, "perf.data%s%s%s", perf->is_pipe ? ", pipe mode" : "",
		trace->input->folder ? ", folder" : "", perf->is_compressed ? ", zstd" : "");
	return 0;
}

/* Moves the block up to the next record, and makes it hold at least @needed bytes. */
static int refill(struct perf_file *perf, struct open_sequence *open, size_t needed,
		  struct error *err)
{
	const struct perf_sequence *sequence = &open->sequence;
	size_t share = BUFFERS_TOTAL / (perf->open_sequences.count + 1);
	size_t wanted = MAX(needed, MIN(MAX(share, BUFFER_SMALLEST), BUFFER_LARGEST));

	perf->trace->bytes_done += open->at;
	open->block_offset += open->at;
	open->at = 0;

	uint64_t left = sequence->offset + sequence->size - open->block_offset;

	if (needed > left || needed < PERF_RECORD_HEADER_SIZE)
		return error_set(err, "offset %" PRIu64 ": the file changed while it was read",
				 open->block_offset);
	return file_read_block(&perf->files.items[sequence->file], open->block_offset,
			       MIN(wanted, left), &open->block, err);
}

/*
 * Queues a row of usual samples, or else the next record that may yield an event. Gives 1, or 0 at
 * the end of the sequence, or -1.
 */
static int fill_queue(struct perf_file *perf, struct open_sequence *open, struct error *err)
{
	struct perf_record *record = open->queue;
	size_t at = open->at;

	for (size_t room = open->block.size - at;
	     room && record < open->queue + QUEUE_SIZE &&
	     perf_place_usual(perf, record, open->block.data + at, room);
	     record++) {
		at += record->size;
		room -= record->size;
	}
	if (record > open->queue) {
		open->at = at;
		open->time = record[-1].time;
	}
	while (record == open->queue) {
		size_t left = open->block.size - open->at, needed = PERF_RECORD_HEADER_SIZE;

		if (likely(left >= needed)) {
			perf_record_init(record, open->block.data + open->at, perf->swap);
			needed = record->size;
		}
		if (unlikely(left < needed || needed < PERF_RECORD_HEADER_SIZE)) {
			if (open->block_offset + open->at ==
			    open->sequence.offset + open->sequence.size)
				break;
			if (refill(perf, open, needed, err) < 0)
				return -1;
			continue;
		}
		if (unlikely(perf_place(perf, record, err) < 0))
			return error_prefix(err, "offset %" PRIu64, open->block_offset + open->at);
		open->at += needed;
		if (unlikely(record->time == NO_VALUE))
			record->time = open->time;
		open->time = record->time;
		if (likely(record->attr))
			record++;
	}
	open->record = open->queue;
	open->queue_end = record;
	return record > open->queue;
}

static void close_sequence(struct perf_file *perf, struct open_sequence *open)
{
	perf->trace->bytes_done += open->at;
	buffer_free(&open->block);
	free(open);
}

static int open_sequence(struct perf_file *perf, const struct perf_sequence *sequence,
			 struct error *err)
{
	struct open_sequence *open = allocate(1, sizeof(*open));

	open->sequence = *sequence;
	open->block_offset = sequence->offset;
	open->time = sequence->time;

	int status = fill_queue(perf, open, err);

	if (status <= 0) {
		close_sequence(perf, open);
		return status;
	}
	heap_push(&perf->open_sequences, (struct heap_item){ .time = open->record->time,
							     .rank = sequence->rank,
							     .source = open });
	return 0;
}

static inline int advance_top(struct perf_file *perf, struct error *err)
{
	merge_heap *heap = &perf->open_sequences;
	struct open_sequence *open = heap->items[0].source;
	int status = likely(++open->record < open->queue_end) ? 1 : fill_queue(perf, open, err);

	if (likely(status > 0)) {
		heap->items[0].time = open->record->time;
		heap->items[0].ahead[0] = open->record;
		heap->items[0].ahead[1] = open->record->bytes;
		heap_sink(heap);
		return 0;
	}
	heap_pop(heap);
	close_sequence(perf, open);
	return status;
}

static inline bool sequence_is_due(const struct perf_file *perf)
{
	if (perf->next_sequence == perf->sequences.count)
		return false;

	const struct perf_sequence *sequence = &perf->sequences.items[perf->next_sequence];
	struct heap_item item = { .time = sequence->time, .rank = sequence->rank, .source = NULL };

	return !perf->open_sequences.count || heap_before(&item, &perf->open_sequences.items[0]);
}

/* Puts a gap of one event among the sequences that are still to be opened. */
static int skip_damaged_record(struct perf_file *perf, const struct open_sequence *open,
			       struct error *err)
{
	int64_t time = open->record->time;
	size_t at = perf->next_sequence;

	error_format_prefix(err, "%soffset %" PRIu64, perf->is_compressed ? "unpacked " : "",
			    open->block_offset +
				    (uint64_t)(open->record->bytes - open->block.data));
	if (trace_damage(perf->trace, err) < 0)
		return -1;

	/* It takes the slot of a used sequence. With none left, gaps of this time are waiting. */
	if (!at)
		return 0;

	struct perf_sequence *sequences = perf->sequences.items;

	*array_push(&perf->gaps) = (struct perf_gap){ { time, 1, GAP_DAMAGED }, open->record->cpu };
	for (perf->next_sequence--; at < perf->sequences.count && sequences[at].time <= time; at++)
		sequences[at - 1] = sequences[at];
	sequences[at - 1] = (struct perf_sequence){ .time = time,
						    .offset = perf->gaps.count - 1,
						    .rank = GAP_RANK };
	return 0;
}

static int next_event(struct trace *trace, struct event *event, struct error *err)
{
	struct perf_file *perf = trace->state;

	for (;;) {
		/* This could not be done earlier, because the last event pointed into the block. */
		if (likely(perf->top_was_used) && advance_top(perf, err) < 0)
			return -1;
		perf->top_was_used = false;
		while (unlikely(sequence_is_due(perf))) {
			const struct perf_sequence *sequence =
				&perf->sequences.items[perf->next_sequence++];

			if (!sequence->size) {
				const struct perf_gap *gap = &perf->gaps.items[sequence->offset];

				event_init(event, EVENT_GAP, sequence->time, gap->cpu);
				event->gap = gap->gap;
				return 1;
			}
			if (open_sequence(perf, sequence, err) < 0)
				return -1;
		}
		if (!perf->open_sequences.count)
			return 0;

		const struct open_sequence *open = perf->open_sequences.items[0].source;
		int status = likely(perf_decode_usual(open->record, event))
				     ? 1
				     : perf_decode(perf, open->record, event, err);

		perf->top_was_used = true;
		if (likely(status > 0))
			return 1;
		if (status < 0 && skip_damaged_record(perf, open, err) < 0)
			return -1;
	}
}

static int read_kallsyms(struct trace *trace, struct buffer *text, struct error *err)
{
	struct perf_file *perf = trace->state;
	const struct buffer *packed = &perf->packed_kallsyms;

	if (packed->size < 8) {
		buffer_put(text, perf->kallsyms.data, perf->kallsyms.size);
		return 0;
	}

	SCOPED(codec_free) struct codec codec = { .kind = COMPRESSION_ZSTD };
	uint64_t size = load_u64(packed->data, perf->swap);

	if (size > LIMIT_SECTION_SIZE)
		return error_limit(err, "%" PRIu64 " bytes is past the limit of %u for one section",
				   size, LIMIT_SECTION_SIZE);

	/* In pipe mode padding follows the frame, so this stops where the frame does. */
	struct cursor frame = cursor_over(packed->data + 8, packed->size - 8, 0, false);
	int status = codec_unpack_stream(&codec, &frame, text, (size_t)size, err);

	if (status == 0 || (status > 0 && text->size != size))
		return error_set(err, "does not unpack to the stated %" PRIu64 " bytes", size);
	return MIN(status, 0);
}

static void close_perf(struct trace *trace)
{
	struct perf_file *perf = trace->state;

	for (size_t i = 0; i < perf->open_sequences.count; i++)
		close_sequence(perf, perf->open_sequences.items[i].source);
	for (size_t i = 1; i < perf->files.count; i++)
		file_close(&perf->files.items[i]);
	for (size_t i = 0; i < ARRAY_SIZE(perf->targets); i++)
		map_free(&perf->targets[i].threads);
	free(perf->arguments.items);
	free(perf->open_sequences.items);
	free(perf->files.items);
	free(perf->sequences.items);
	free(perf->gaps.items);
	free(perf->attrs.items);
	deferred_chains_free(perf->deferred);
	map_free(&perf->attr_by_id);
	map_free(&perf->cgroup_paths);
	map_free(&perf->sightings);
	buffer_free(&perf->packed_kallsyms);
	buffer_free(&perf->kallsyms);
	buffer_free(&perf->split_record);
	free(perf);
}

const struct reader perf_reader = { probe, open_perf, next_event, read_kallsyms, close_perf };
