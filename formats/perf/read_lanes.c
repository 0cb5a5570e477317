/* Each sequence is a lane of the merge. This reads it block by block, and queues its records. */
#include <inttypes.h>
#include <stdlib.h>

#include "formats/perf/read.h"

/* Blocks shrink as more sequences are open. Each of those has two. */
#define MAPPED_TOTAL ((size_t)16 << 20)
#define COPIED_TOTAL ((size_t)8 << 20)
#define BLOCK_SMALLEST ((size_t)4 << 10)

_Static_assert(PAYLOAD_SLACK <= VIEW_SLACK, "a payload may end its block");

struct open_sequence {
	struct merge_lane lane; /* comes first, so that a lane leads to its sequence */
	const struct perf_sequence *sequence;
	bool has_begun;
	int64_t time; /* of the last record that had one */
	int32_t cpu;  /* of the last plain event, or -1 */
	struct file_view block, old_block;
	uint64_t block_offset;
	size_t at; /* in the block, of the first record that is not queued */
};

/* Sequences are in the order of their starts, so only the next one has to wait in the merge. */
static void add_next_sequence(struct perf_file *perf)
{
	if (perf->next_sequence == perf->sequences.count)
		return;

	struct open_sequence *open = allocate(1, sizeof(*open));

	open->sequence = &perf->sequences.items[perf->next_sequence++];
	open->lane.rank = open->sequence->rank;
	open->block_offset = open->sequence->offset;
	open->time = open->sequence->time;
	open->cpu = -1;
	merge_add(&perf->trace->merge, &open->lane, open->time);
}

static uint64_t bytes_left(const struct open_sequence *open)
{
	return open->sequence->offset + open->sequence->size - open->block_offset - open->at;
}

/* Starts a block at the next record, with at least @needed bytes. */
static int read_block(struct perf_file *perf, struct open_sequence *open, size_t needed,
		      struct error *err)
{
	size_t lanes = merge_lane_count(&perf->trace->merge) + 1;
	size_t share = MAPPED_TOTAL / lanes >= VIEW_LEAST_MAPPED
			       ? MIN(MAPPED_TOTAL / lanes, PERF_VIEW_SIZE)
			       : MAX(COPIED_TOTAL / lanes, BLOCK_SMALLEST);
	uint64_t left = bytes_left(open);
	struct file_view used = open->block;

	perf->trace->bytes_done += open->at;
	open->block_offset += open->at;
	open->at = 0;
	if (needed > left || needed < PERF_RECORD_HEADER_SIZE)
		return error_set(err, "offset %" PRIu64 ": the file changed while it was read",
				 open->block_offset);
	open->block = open->old_block;
	open->old_block = used;
	open->lane.in_old_block = open->lane.count;
	return view_move(&open->block, &perf->files.items[open->sequence->file], open->block_offset,
			 size_within(left, MAX(needed, share)), err);
}

/*
 * Where a plain sample has its parts. The kernel puts the pid, the tid and the time right after the
 * ip. The last word of fixed size, which is the period or else the CPU, precedes the payload's
 * size.
 */
struct sample_offsets {
	size_t id, ip, cpu, payload;
};

static bool may_be_plain(const struct perf_record *record)
{
	const struct perf_attr *attr = record->attr;

	return attr->plain_layout && record->time < LIMIT_TIME / 2 &&
	       (!attr->period_at || load_u64(record->bytes + attr->period_at, false) == 1);
}

/*
 * Queues up to @most events from @first on, as far as they are plain, are like it and follow each
 * other closely. This does perf_place() and perf_decode() for most of a file. It may look at the
 * block's slack, but only takes a record that ends before that.
 */
__attribute__((always_inline)) static inline void
queue_laid_out(const struct perf_file *perf, struct open_sequence *open,
	       const struct perf_record *first, size_t most, struct sample_offsets offsets)
{
	const size_t least_size = offsets.payload + COMMON_PID_END;
	const uint64_t last_word = load_u64(first->bytes + offsets.payload - 12, false);
	const uint32_t layout = first->attr->plain_layout;
	const int32_t cpu = first->cpu;
	const struct event_type *unheeded = perf->trace->merge.unheeded.type;
	const uint8_t *at = first->bytes, *end = open->block.data + open->block.size;
	struct queued_event *start = open->lane.queue + open->lane.count, *queued = start;
	uint64_t last_ids = 0, last_is_heeded = 1, last_time = (uint64_t)first->time;
	size_t left = most;

	do {
		const struct perf_attr *attr =
			perf_attr_of_id(perf, load_u64(at + offsets.id, false));
		size_t size = load_u16(at + 6, false);
		size_t payload_size = load_u32(at + offsets.payload - 4, false);
		uint64_t time = load_u64(at + offsets.ip + 16, false);

		view_prefetch(at);
		if (unlikely(size > (size_t)(end - at)) || unlikely(size < least_size) ||
		    unlikely(load_u32(at, false) != PERF_RECORD_SAMPLE) ||
		    unlikely((load_u16(at + 4, false) & PERF_RECORD_MISC_CPUMODE_MASK) !=
			     PERF_RECORD_MISC_KERNEL) ||
		    unlikely(!attr) || unlikely(attr->plain_layout != layout) ||
		    unlikely(payload_size - COMMON_PID_END > size - least_size) ||
		    unlikely(load_u64(at + offsets.payload - 12, false) != last_word) ||
		    unlikely(load_u32(at + least_size - 4, false) !=
			     load_u32(at + offsets.ip + 12, false)) ||
		    unlikely((int32_t)load_u32(at + offsets.cpu, false) != cpu) ||
		    unlikely(time - last_time > LONGEST_PAUSE))
			break;

		uint64_t ids = load_u64(at + offsets.ip + 8, false);

		queued -= !((ids ^ last_ids) | last_is_heeded);
		last_ids = ids;
		last_is_heeded = (uintptr_t)attr->type ^ (uintptr_t)unheeded;
		last_time = time;
		/* One member at a time, since gcc would park them all on the stack first. */
		queued->time = (int64_t)time;
		queued->type = attr->type;
		queued->origin = (uint16_t)attr->index;
		queued->payload_size = (uint16_t)payload_size;
		queued->payload = at + offsets.payload;
		queued->ip = load_u64(at + offsets.ip, false);
		queued->cpu = cpu;
		queued->tid = (int32_t)load_u32(at + offsets.ip + 12, false);
		queued->pid = (int32_t)load_u32(at + offsets.ip + 8, false);
		queued++;
		at += size;
	} while (--left);
	perf->trace->merge.unheeded.left_out += (int64_t)(most - left) - (queued - start);
	open->lane.count += (uint32_t)(queued - start);
	open->at = (size_t)(at - open->block.data);
	open->time = (int64_t)last_time;
}

/* Each layout that perf record writes gets a loop of its own, which needs fewer registers. */
__attribute__((noinline)) static void queue_plain_events(const struct perf_file *perf,
							 struct open_sequence *open,
							 const struct perf_record *first,
							 size_t most)
{
	const struct sample_offsets id_first = { 8, 16, 40, 60 }, id_later = { 32, 8, 40, 60 };
	const struct sample_offsets offsets = { perf->id_at, first->attr->ip_at,
						first->attr->cpu_at, first->attr->fixed_size + 4 };

	if (!memcmp(&offsets, &id_first, sizeof(offsets)))
		queue_laid_out(perf, open, first, most, id_first);
	else if (!memcmp(&offsets, &id_later, sizeof(offsets)))
		queue_laid_out(perf, open, first, most, id_later);
	else
		queue_laid_out(perf, open, first, most, offsets);
}

/* Gives false if the next record is no plain event. */
static bool try_plain_events(const struct perf_file *perf, struct open_sequence *open)
{
	struct merge_lane *lane = &open->lane;
	uint32_t before = lane->count;
	struct perf_record first;

	if (!perf_place_usual(perf, &first, open->block.data + open->at,
			      open->block.size - open->at) ||
	    !may_be_plain(&first) || first.time < open->time)
		return false;
	/* A CPU's first event is queued alone, so that it cannot be left out. */
	queue_plain_events(perf, open, &first,
			   open->cpu == first.cpu ? lane->capacity - before : 1);
	if (lane->count > before)
		open->cpu = first.cpu;
	return lane->count > before;
}

/* Queues the whole record that comes next, if it may yield an event. */
static int queue_record(const struct perf_file *perf, struct open_sequence *open,
			struct perf_record *record, struct error *err)
{
	uint64_t offset = open->block_offset + open->at;

	if (perf_place(perf, record, err) < 0)
		return error_prefix(err, "offset %" PRIu64, offset);
	open->at += record->size;
	open->time = MAX(open->time, record->time);
	if (record->attr)
		open->lane.queue[open->lane.count++] = (struct queued_event){
			.time = open->time,
			.payload = record->bytes,
			.place = offset,
			.cpu = record->cpu,
			.tid = (int32_t)record->attr->index,
		};
	return 0;
}

static int fill_lane(void *reader, struct merge_lane *lane, struct error *err)
{
	struct perf_file *perf = reader;
	struct open_sequence *open = (struct open_sequence *)lane;

	if (!open->has_begun)
		add_next_sequence(perf);
	open->has_begun = true;
	if (!open->sequence->size)
		lane->queue[lane->count++] =
			(struct queued_event){ .time = open->time,
					       .place = open->sequence->offset };
	while (lane->count < lane->capacity && bytes_left(open)) {
		size_t left = open->block.size - open->at, needed = PERF_RECORD_HEADER_SIZE;
		struct perf_record record;
		int status;

		if (left >= needed) {
			if (try_plain_events(perf, open))
				continue;
			perf_record_init(&record, open->block.data + open->at, perf->swap);
			needed = record.size;
		}
		if (left >= needed && needed >= PERF_RECORD_HEADER_SIZE)
			status = queue_record(perf, open, &record, err);
		else if (lane->in_old_block || lane->count > lane->capacity / 2)
			break;
		else
			status = read_block(perf, open, needed, err);
		if (status < 0)
			return -1;
	}
	lane->is_ended = !bytes_left(open);
	return 0;
}

static void close_lane(void *reader, struct merge_lane *lane)
{
	const struct perf_file *perf = reader;
	struct open_sequence *open = (struct open_sequence *)lane;

	perf->trace->bytes_done += open->at;
	view_free(&open->block);
	view_free(&open->old_block);
	free(open);
}

static bool has_repeated_type(const struct perf_file *perf)
{
	SCOPED(map_free) struct map types = { 0 };

	for (size_t i = 0; i < perf->attrs.count; i++)
		map_put(&types, perf->attrs.items[i]->type->index, &types);
	return types.count < perf->attrs.count;
}

void perf_start_lanes(struct perf_file *perf)
{
	perf->trace->merge = (struct merge){
		.unheeded.is_allowed = !perf->gaps.count && !has_repeated_type(perf),
		.fill = fill_lane,
		.close = close_lane,
		.reader = perf,
	};
	add_next_sequence(perf);
}
