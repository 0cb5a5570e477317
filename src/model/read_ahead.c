#include "model/read_ahead.h"

#include <stdlib.h>

#include "base/memory.h"
#include "formats/reader.h"

/* Starting a thread costs as much as reading this much of a file. */
#define LEAST_BYTES (128U << 10)
#define LONGEST_PLAIN_PAYLOAD 1024
#define BATCH_ROOM (RELAY_BATCH_SIZE + sizeof(struct packed_event) + LONGEST_PLAIN_PAYLOAD + 8)

/* This follows a packed_event with no type. Its pointers lead into the `size` bytes after it. */
struct whole_event {
	struct event event;
	uint64_t size;
};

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

/* Gives false if the batch lacks room. Only an empty one may grow, since that moves it. */
static bool pack_whole(struct buffer *batch, const struct event *event)
{
	size_t size =
		sizeof(struct packed_event) + sizeof(struct whole_event) + size_of_parts(event);

	if (size >= batch->capacity - batch->size && batch->size > sizeof(uint64_t))
		return false;
	buffer_reserve(batch, size);
	copy_in(batch, &(struct packed_event){ 0 }, sizeof(struct packed_event));

	struct whole_event *whole = (void *)(batch->data + batch->size);
	size_t start = batch->size += sizeof(*whole);

	whole->event = *event;
	copy_parts(batch, &whole->event);
	whole->size = batch->size - start;
	return true;
}

static inline bool pack(struct buffer *batch, const struct event *event)
{
	if (unlikely(!event->payload || event->payload_size > LONGEST_PLAIN_PAYLOAD ||
		     event->period != 1 || event->in_user || event->stack.depth ||
		     event->counters || event->origin > UINT16_MAX || has_message(event)))
		return pack_whole(batch, event);

	struct packed_event *packed = (void *)(batch->data + batch->size);

	*packed = (struct packed_event){
		event->time,
		event->type,
		event->ip,
		event->cpu,
		event->tid,
		event->pid,
		(uint16_t)event->origin,
		(uint16_t)event->payload_size,
	};
	batch->size += sizeof(*packed) + align_size(event->payload_size);
	memcpy(packed + 1, event->payload, event->payload_size);
	return true;
}

/* A batch starts with bytes_done. On entry and on return, @event is read but not yet packed. */
static int fill(struct read_ahead *ahead, struct buffer *batch, struct event *event)
{
	int status = 1;

	buffer_reserve(batch, BATCH_ROOM);
	copy_in(batch, &ahead->trace->bytes_done, sizeof(uint64_t));
	while (status > 0 && batch->size < RELAY_BATCH_SIZE && pack(batch, event))
		status = trace_next(ahead->trace, event, &ahead->error);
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

	struct read_ahead *ahead = allocate(1, sizeof(*ahead));

	ahead->trace = trace;
	if (relay_start(&ahead->relay, produce, ahead))
		return ahead;
	free(ahead);
	return NULL;
}

int read_ahead_next_slowly(struct read_ahead *ahead, struct event *event, struct error *err)
{
	while (ahead->at == ahead->end) {
		if (ahead->holds_batch)
			relay_return(&ahead->relay);

		const struct buffer *batch = relay_take_full(&ahead->relay);

		ahead->holds_batch = batch;
		if (!batch) {
			*err = ahead->error;
			return ahead->status;
		}
		memcpy(&ahead->bytes_done, batch->data, sizeof(uint64_t));
		ahead->at = batch->data + sizeof(uint64_t);
		ahead->end = batch->data + batch->size;
	}

	const struct packed_event *packed = (const void *)ahead->at;
	const struct whole_event *whole = (const void *)(packed + 1);

	if (packed->type)
		return read_ahead_next(ahead, event, err);
	*event = whole->event;
	ahead->at = (const uint8_t *)(whole + 1) + whole->size;
	return 1;
}

void read_ahead_stop(struct read_ahead *ahead)
{
	if (ahead)
		relay_finish(&ahead->relay);
	free(ahead);
}
