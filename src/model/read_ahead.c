#include "model/read_ahead.h"

#include <stdlib.h>

#include "base/memory.h"
#include "formats/reader.h"

/* Starting a thread costs as much as reading this much of a file. */
#define LEAST_BYTES (128U << 10)
#define BATCH_ROOM (RELAY_BATCH_SIZE + sizeof(struct queued_event) + UINT16_MAX + 8)

/* A batch starts with this. Then come its events, each followed by what it points to. */
struct batch_head {
	uint64_t bytes_done;
	const struct queued_event **end;
	const struct queued_event *events[RELAY_BATCH_SIZE / sizeof(struct queued_event)];
};

#define HEAD_SIZE align_size(sizeof(struct batch_head))

/* Room must have been reserved, so that earlier copies stay where they are. */
static const void *copy_in(struct buffer *batch, const void *data, size_t size)
{
	void *copy = batch->data + batch->size;

	if (!data)
		return NULL;
	batch->size += align_size(size);
	return memcpy(copy, data, size);
}

static size_t text_size(const char *text)
{
	return text ? strlen(text) + 1 : 0;
}

static inline bool has_message(const struct event *event)
{
	return event->type && event->type->has_message;
}

static size_t size_of_parts(const struct event *event)
{
	const size_t alignment_slack = 64;
	size_t size = alignment_slack + event->payload_size + event->stack.depth * sizeof(uint64_t);

	if (event->counters)
		size += sizeof(*event->counters) +
			event->counters->count * sizeof(struct counter_value);
	if (has_message(event))
		size += event->message.size;
	if (event->kind == EVENT_COMM)
		size += text_size(event->comm);
	if (event->kind == EVENT_MMAP)
		size += sizeof(*event->mmap) + text_size(event->mmap->path) +
			event->mmap->build_id_size;
	return size;
}

static void copy_parts(struct buffer *batch, struct event *event)
{
	event->payload = copy_in(batch, event->payload, event->payload_size);
	event->stack.addresses =
		copy_in(batch, event->stack.addresses, event->stack.depth * sizeof(uint64_t));
	if (event->counters) {
		struct event_counters counters = *event->counters;

		counters.values =
			copy_in(batch, counters.values, counters.count * sizeof(*counters.values));
		event->counters = copy_in(batch, &counters, sizeof(counters));
	}
	if (has_message(event))
		event->message.text = copy_in(batch, event->message.text, event->message.size);
	if (event->kind == EVENT_COMM)
		event->comm = copy_in(batch, event->comm, text_size(event->comm));
	if (event->kind == EVENT_MMAP) {
		struct event_mmap mmap = *event->mmap;

		mmap.path = copy_in(batch, mmap.path, text_size(mmap.path));
		mmap.build_id = copy_in(batch, mmap.build_id, mmap.build_id_size);
		event->mmap = copy_in(batch, &mmap, sizeof(mmap));
	}
}

/*
 * Packs a queued_event with no type, and @event after it. Gives false if the batch lacks room. Only
 * an empty one may grow, since that moves it.
 */
static bool pack_whole(struct buffer *batch, const struct event *event)
{
	size_t size = sizeof(struct queued_event) + sizeof(*event) + size_of_parts(event);

	if (size >= batch->capacity - batch->size && batch->size > HEAD_SIZE)
		return false;
	buffer_reserve(batch, size);

	struct batch_head *head = (void *)batch->data;

	if (batch->size == HEAD_SIZE)
		head->end = head->events;
	*head->end++ = copy_in(batch, &(struct queued_event){ 0 }, sizeof(struct queued_event));

	struct event *whole = (void *)(batch->data + batch->size);

	batch->size += align_size(sizeof(*whole));
	*whole = *event;
	copy_parts(batch, whole);
	return true;
}

static inline uint8_t *pack_plain(uint8_t *at, const struct queued_event *plain)
{
	struct queued_event *packed = (void *)at;
	uint8_t *payload = at + sizeof(*packed);
	size_t size = plain->payload_size;

	*packed = *plain;
	packed->payload = payload;
	/* A copy of one size for all spares the CPU a guess at each event's. */
	if (likely(size <= PAYLOAD_SLACK))
		memcpy(payload, plain->payload, PAYLOAD_SLACK);
	else
		memcpy(payload, plain->payload, size);
	return payload + align_size(size);
}

static void pack_plain_events(struct buffer *batch, struct event_row *row)
{
	struct batch_head *head = (void *)batch->data;
	uint8_t *at = batch->data + batch->size, *full = batch->data + RELAY_BATCH_SIZE;
	const struct queued_event **from = row->at, **end = row->end, **listed = head->end;
	const bool is_scattered = row->is_scattered;

	for (; from < end && at < full && (*from)->type; from++) {
		if (unlikely(is_scattered))
			event_row_prefetch(from, end);
		relay_claim_line(at + 1024);
		relay_claim_line(at + 1024 + 64);
		*listed++ = (const void *)at;
		at = pack_plain(at, *from);
	}
	row->at = from;
	head->end = listed;
	batch->size = (size_t)(at - batch->data);
}

/* On entry and on return, @event is read but not yet packed. */
static int fill(struct read_ahead *ahead, struct buffer *batch, struct event *event)
{
	int status = 1;

	buffer_reserve(batch, BATCH_ROOM);
	batch->size = HEAD_SIZE;
	while (status > 0 && batch->size < RELAY_BATCH_SIZE && pack_whole(batch, event)) {
		pack_plain_events(batch, &ahead->trace->merge.row);
		status = trace_next(ahead->trace, event, &ahead->error);
	}
	((struct batch_head *)batch->data)->bytes_done = ahead->trace->bytes_done;
	return status;
}

static void *produce(void *context)
{
	struct read_ahead *ahead = context;
	struct event event;
	struct buffer *batch;
	int status = trace_next(ahead->trace, &event, &ahead->error);

	while (status > 0 && (batch = relay_take_empty(&ahead->relay))) {
		status = fill(ahead, batch, &event);
		relay_pass(&ahead->relay);
	}
	ahead->status = status;
	relay_close(&ahead->relay);
	return NULL;
}

struct read_ahead *read_ahead_start(struct trace *trace)
{
	/* The text reader goes on changing its types as it meets new fields. */
	if (trace->reader == &text_reader || trace->bytes_total < LEAST_BYTES)
		return NULL;
	/* To pass events on costs more than it gains, unless the thread has a CPU to itself. */
	if (usable_cpu_count() < 2 + trace->helper_threads)
		return NULL;

	struct read_ahead *ahead = allocate(1, sizeof(*ahead));

	ahead->trace = trace;
	/* The merge sorts a round before any of it goes out, and that of many CPUs is long. */
	if (relay_start(&ahead->relay,
			trace->info.cpu_count > FEW_LANES ? RELAY_MANY_BATCHES : RELAY_FEW_BATCHES,
			produce, ahead))
		return ahead;
	free(ahead);
	return NULL;
}

int read_ahead_next(struct read_ahead *ahead, struct event *event, struct error *err)
{
	while (ahead->row.at == ahead->row.end) {
		if (ahead->holds_batch)
			relay_return(&ahead->relay);

		const struct buffer *batch = relay_take_full(&ahead->relay);

		ahead->holds_batch = batch;
		if (!batch) {
			*err = ahead->error;
			return ahead->status;
		}

		struct batch_head *head = (void *)batch->data;

		ahead->bytes_done = head->bytes_done;
		ahead->row = (struct event_row){ head->events, head->end, false };
	}

	const struct queued_event *queued = *ahead->row.at++;

	if (queued->type)
		event_from_plain(event, queued);
	else
		*event = *(const struct event *)(queued + 1);
	return 1;
}

void read_ahead_stop(struct read_ahead *ahead)
{
	if (ahead)
		relay_finish(&ahead->relay);
	free(ahead);
}
