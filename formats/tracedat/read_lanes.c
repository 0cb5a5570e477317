/*
 * Each stream is a lane of the merge. Plain events are queued ahead. A gap, or an event that needs
 * more, is queued alone and with its stream as the payload: the stream then waits at it until it
 * has gone out.
 */
#include "formats/tracedat/read.h"

/* Another CPU may have unpacked a block, and to open a page takes a look at the one after it. */
#define FETCH_DISTANCE 5120

static void take_stated_gap(struct tracedat_file *dat)
{
	if (dat->next_stated_gap == dat->trace->stated_gaps.count)
		return;

	const struct stated_gap *next = &dat->trace->stated_gaps.items[dat->next_stated_gap++];

	dat->stated.has_gap = true;
	dat->stated.cpu = (uint32_t)next->cpu;
	dat->stated.gap_start = next->start;
	dat->stated.gap = next->gap;
}

static int32_t tid_of(const struct event_type *type, const struct ring_event *found)
{
	const struct event event = { .payload = found->payload, .payload_size = found->size };

	return likely(field_is_present(type->common_pid, &event))
		       ? (int32_t)field_integer(type->common_pid, &event)
		       : -1;
}

static void queue_current_event(struct tracedat_stream *stream, const struct event_type *type)
{
	stream->block_has_queued_events = true;
	stream->lane.queue[stream->lane.count++] = (struct queued_event){
		.time = stream->time,
		.type = type,
		.payload = stream->event.payload,
		.cpu = (int32_t)stream->cpu,
		.tid = tid_of(type, &stream->event),
		.pid = -1,
		.origin = (uint16_t)stream->instance->index,
		.payload_size = (uint16_t)stream->event.size,
	};
}

/* Makes the stream's current event whole. */
static int decode(struct tracedat_file *dat, struct tracedat_stream *stream, struct event *event,
		  struct error *err)
{
	event_init(event, EVENT_SAMPLE, stream->time, (int32_t)stream->cpu);
	event->origin = stream->instance->index;
	event->payload = stream->event.payload;
	event->payload_size = stream->event.size;
	event->type = type_table_tracepoint(&dat->trace->type_table,
					    load_u16(event->payload, dat->swap), err);
	if (!event->type)
		return -1;
	event->tid = tid_of(event->type, &stream->event);
	return dat->kernel_stack ? tracedat_attach_stack(dat, stream, event, err) : 0;
}

/* Whether the stream's times and bytes can be taken as they are. */
static bool needs_no_conversion(const struct tracedat_file *dat,
				const struct tracedat_stream *stream)
{
	return !dat->swap && !dat->correction.in_use && stream->instance->tick_ns <= 1 &&
	       stream->time < LIMIT_TIME / 2;
}

/*
 * Follows a queued plain event with the short ones after it in its page, as far as their types are
 * known to be plain and they follow each other closely. Most of a file goes through here.
 */
__attribute__((noinline)) static void queue_plain_events(const struct tracedat_file *dat,
							 struct tracedat_stream *stream)
{
	static const struct ring_layout native;
	struct unheeded_events *unheeded = &dat->trace->merge.unheeded;
	struct merge_lane *lane = &stream->lane;
	struct queued_event *start = lane->queue + lane->count, *queued = start;
	const struct event_type *const *types = dat->plain_types.items;
	const size_t type_count = dat->plain_types.count, most = lane->capacity - lane->count;
	const int32_t cpu = start[-1].cpu;
	const uint16_t origin = start[-1].origin;
	const bool seeks_stacks = dat->kernel_stack;
	struct ring_walker walker = stream->walker, ahead = walker;
	struct ring_event found;
	uint64_t last_is_heeded = 1;
	uint32_t last_tid = 0;
	size_t left = most;

	for (; left && ring_next_short(&ahead, &native, &found); left--) {
		uint16_t id = load_u16(found.payload, false);

		__builtin_prefetch((const void *)((uintptr_t)found.payload + FETCH_DISTANCE));
		if (unlikely(id >= type_count) || unlikely(!types[id]) ||
		    unlikely(found.size < COMMON_PID_END) ||
		    unlikely(ahead.time - walker.time > LONGEST_PAUSE))
			break;

		struct ring_walker beyond = ahead;
		struct ring_event next;

		if (seeks_stacks &&
		    (!ring_next_short(&beyond, &native, &next) || tracedat_is_stack(dat, &next)))
			break;

		const struct event_type *type = types[id];
		uint32_t tid = load_u32(found.payload + COMMON_PID_END - 4, false);

		queued -= !((tid ^ last_tid) | last_is_heeded);
		last_tid = tid;
		last_is_heeded = (uintptr_t)type ^ (uintptr_t)unheeded->type;
		*queued++ = (struct queued_event){
			.time = (int64_t)found.time,
			.type = type,
			.payload = found.payload,
			.cpu = cpu,
			.tid = (int32_t)tid,
			.pid = -1,
			.origin = origin,
			.payload_size = (uint16_t)found.size,
		};
		walker.at = ahead.at;
		walker.time = ahead.time;
	}
	unheeded->left_out += (int64_t)(most - left) - (queued - start);
	lane->count += (uint32_t)(queued - start);
	stream->walker = walker;
	stream->time = (int64_t)walker.time;
}

static void note_plain_type(struct tracedat_file *dat, const struct event_type *type)
{
	if (!event_type_has_usual_tid(type))
		return;
	array_extend_to(&dat->plain_types, (size_t)type->id + 1);
	dat->plain_types.items[type->id] = type;
}

/* Gives 1 with the stream past its queued event, or 0 if that must wait for the old block. */
static int move_on(struct tracedat_file *dat, struct tracedat_stream *stream, struct error *err)
{
	struct ring_walker before = stream->walker;
	int64_t lost = NO_VALUE;
	enum ring_step step =
		ring_next(&stream->walker, &stream->instance->layout, &stream->event, &lost);

	if (step == RING_STEP_EVENT && tracedat_stream_accept(dat, stream))
		return 1;
	if (stream->lane.in_old_block) {
		stream->walker = before;
		return 0;
	}
	return tracedat_stream_settle(dat, stream, step, lost, err) < 0 ? -1 : 1;
}

static bool may_have_stack(const struct tracedat_file *dat, const struct tracedat_stream *stream)
{
	struct ring_walker walker = stream->walker;
	struct ring_event next;
	int64_t lost;

	return dat->kernel_stack &&
	       (stream->has_stacks ||
		ring_next(&walker, &stream->instance->layout, &next, &lost) != RING_STEP_EVENT ||
		next.size < 2 || tracedat_is_stack(dat, &next));
}

/* Gives the type of the stream's current event if that is plain, and else NULL. */
static const struct event_type *plain_type(const struct tracedat_file *dat,
					   const struct tracedat_stream *stream)
{
	if (stream->has_gap || stream->event.size > UINT16_MAX || may_have_stack(dat, stream))
		return NULL;

	const struct event_type *type = type_table_find(&dat->trace->type_table,
							load_u16(stream->event.payload, dat->swap));

	return type && type->recorded && !type->has_message && !type->is_unchecked ? type : NULL;
}

static int fill_lane(void *reader, struct merge_lane *lane, struct error *err)
{
	struct tracedat_file *dat = reader;
	struct tracedat_stream *stream = (struct tracedat_stream *)lane;

	if (lane->count && !lane->queue[0].type)
		return 0;
	if (!lane->count)
		lane->rank %= GAP_RANK;
	while (lane->count < lane->capacity) {
		int status = stream->event_is_queued ? move_on(dat, stream, err) : 1;

		if (status <= 0)
			return status;
		stream->event_is_queued = false;
		lane->is_ended = !stream->has_event && !stream->has_gap;

		const struct event_type *type = lane->is_ended ? NULL : plain_type(dat, stream);

		if (lane->is_ended ||
		    (lane->count && (!type || stream->time < lane_last_time(lane))))
			break;
		stream->event_is_queued = !stream->has_gap;
		if (!type) {
			lane->rank += stream->has_gap ? GAP_RANK : 0;
			lane->queue[lane->count++] = (struct queued_event){
				.time = stream->has_gap ? stream->gap_start : stream->time,
				.payload = (const uint8_t *)stream,
			};
			break;
		}
		queue_current_event(stream, type);
		note_plain_type(dat, type);
		if (needs_no_conversion(dat, stream))
			queue_plain_events(dat, stream);
	}
	return 0;
}

void tracedat_start_lanes(struct tracedat_file *dat)
{
	struct merge *merge = &dat->trace->merge;

	*merge = (struct merge){ .fill = fill_lane, .reader = dat };
	merge->unheeded.is_allowed = !dat->trace->stated_gaps.count;
	for (size_t i = 1; i < dat->streams.count; i++)
		merge->unheeded.is_allowed &=
			dat->streams.items[i].instance == dat->streams.items[0].instance;
	take_stated_gap(dat);
	for (size_t i = 0; i <= dat->streams.count; i++) {
		struct merge_lane *lane =
			i < dat->streams.count ? &dat->streams.items[i].lane : &dat->stated.lane;

		lane->rank = (int64_t)i;
		merge_add(merge, lane, INT64_MIN);
	}
}

int tracedat_next_event(struct trace *trace, struct event *event, struct error *err)
{
	struct tracedat_file *dat = trace->state;
	int status = merge_peek(&trace->merge, err);

	if (status <= 0)
		return status;

	const struct queued_event *queued = *trace->merge.row.at++;

	if (queued->type) {
		event_from_plain(event, queued);
		return 1;
	}

	struct tracedat_stream *stream = (struct tracedat_stream *)queued->payload;

	if (!stream->has_gap)
		return decode(dat, stream, event, err) < 0 ? -1 : 1;
	event_init(event, EVENT_GAP, stream->gap_start, (int32_t)stream->cpu);
	event->gap = stream->gap;
	stream->has_gap = false;
	if (stream == &dat->stated)
		take_stated_gap(dat);
	else
		event->origin = stream->instance->index;
	return 1;
}
