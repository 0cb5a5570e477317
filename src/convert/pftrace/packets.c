#include "convert/pftrace/packets.h"

#include "base/util.h"

/* Perfetto asks that a packet stay under 512 KB, and these keep a batch well below that. */
#define BATCH_SIZE (256U << 10)
#define BUNDLE_EVENTS 2048

enum {
	TRACE_PACKET = 1,

	PACKET_TIME = 8,
	PACKET_SEQUENCE = 10,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_COMPRESSED = 50,
	SEQUENCE_STARTS = 1,

	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,
	BUNDLE_HAS_LOSS = 3,
	BUNDLE_COMPACT = 4,

	FTRACE_TIME = 1,
	FTRACE_TID = 2,

	INTERNED_SYMBOL = 26,
	SYMBOL_ID = 1,
	SYMBOL_NAME = 2,
};

static void write_batch(struct packets *packets)
{
	struct buffer *out = &packets->batch;
	struct sink *sink = packets->sink;

	if (packets->codec.kind != COMPRESSION_NONE && out->size) {
		out = &packets->packed;

		size_t packet = proto_begin(out, TRACE_PACKET);
		size_t stream = proto_begin(out, PACKET_COMPRESSED);

		sink->failed =
			sink->failed || codec_pack(&packets->codec, packets->batch.data,
						   packets->batch.size, out, &sink->error) < 0;
		proto_end(out, stream);
		proto_end(out, packet);
	}
	if (out->size)
		sink_put(sink, out->data, out->size);
	packets->batch.size = packets->packed.size = 0;
}

struct buffer *packet_begin(struct packets *packets, enum packet_field payload, int64_t time)
{
	struct buffer *out = &packets->batch;

	packets->begun[0] = proto_begin(out, TRACE_PACKET);
	proto_integer(out, PACKET_TIME, time);
	proto_integer(out, PACKET_SEQUENCE, 1);
	if (!packets->has_packets)
		proto_integer(out, PACKET_SEQUENCE_FLAGS, SEQUENCE_STARTS);
	packets->has_packets = true;
	packets->begun[1] = proto_begin(out, payload);
	return out;
}

void packet_end(struct packets *packets)
{
	proto_end(&packets->batch, packets->begun[1]);
	proto_end(&packets->batch, packets->begun[0]);
	if (packets->batch.size >= BATCH_SIZE)
		write_batch(packets);
}

static void put_compact_arrays(struct buffer *out, struct bundle *bundle)
{
	size_t compact = proto_begin(out, BUNDLE_COMPACT);

	for (enum compact_array array = SWITCH_TIMES; array < COMPACT_ARRAY_END; array++) {
		struct buffer *values = &bundle->arrays[array];

		if (array == COMPACT_NAMES)
			buffer_put(out, values->data, values->size);
		else if (values->size)
			proto_bytes(out, array, values->data, values->size);
		values->size = 0;
		bundle->last_times[array] = 0;
	}
	proto_end(out, compact);
	intern_free(&bundle->names);
	bundle->names = (struct intern_set){ 0 };
}

void packets_end_bundle(struct packets *packets)
{
	struct bundle *bundle = &packets->bundle;

	if (!bundle->count)
		return;

	struct buffer *out = packet_begin(packets, PACKET_BUNDLE, NO_VALUE);

	proto_integer(out, BUNDLE_CPU, bundle->cpu);
	buffer_put(out, bundle->events.data, bundle->events.size);
	if (bundle->names.count)
		put_compact_arrays(out, bundle);
	packet_end(packets);
	bundle->count = bundle->events.size = 0;
}

static struct bundle *make_room_in_bundle(struct packets *packets, int64_t cpu)
{
	struct bundle *bundle = &packets->bundle;

	if (bundle->cpu != cpu || bundle->count == BUNDLE_EVENTS ||
	    bundle->events.size >= BATCH_SIZE / 2)
		packets_end_bundle(packets);
	bundle->cpu = cpu;
	bundle->count++;
	return bundle;
}

struct buffer *ftrace_begin(struct packets *packets, enum ftrace_event event, int64_t cpu,
			    int64_t time, int64_t tid)
{
	struct buffer *out = &make_room_in_bundle(packets, cpu)->events;

	packets->event_begun[0] = proto_begin(out, BUNDLE_EVENT);
	proto_integer(out, FTRACE_TIME, time);
	proto_integer(out, FTRACE_TID, MAX(tid, 0));
	packets->event_begun[1] = proto_begin(out, event);
	return out;
}

void ftrace_end(struct packets *packets)
{
	proto_end(&packets->bundle.events, packets->event_begun[1]);
	proto_end(&packets->bundle.events, packets->event_begun[0]);
}

int64_t ftrace_symbol(struct packets *packets, const char *name)
{
	if (!name)
		return NO_VALUE;

	uint32_t known = packets->symbols.count;
	uint32_t id = intern(&packets->symbols, name, strlen(name))->id;

	if (id > known) {
		struct buffer *out = packet_begin(packets, PACKET_INTERNED_DATA, NO_VALUE);
		size_t symbol = proto_begin(out, INTERNED_SYMBOL);

		proto_integer(out, SYMBOL_ID, id);
		proto_text(out, SYMBOL_NAME, name);
		proto_end(out, symbol);
		packet_end(packets);
	}
	return id;
}

void ftrace_put_loss(struct packets *packets, int64_t cpu)
{
	struct buffer *out = packet_begin(packets, PACKET_BUNDLE, NO_VALUE);

	proto_integer(out, BUNDLE_CPU, cpu);
	proto_integer(out, BUNDLE_HAS_LOSS, true);
	packet_end(packets);
}

void compact_begin(struct packets *packets, enum compact_array times, int64_t cpu, int64_t time)
{
	struct bundle *bundle = make_room_in_bundle(packets, cpu);

	compact_put(packets, times, time - bundle->last_times[times]);
	bundle->last_times[times] = time;
}

void compact_put(struct packets *packets, enum compact_array array, int64_t value)
{
	proto_varint(&packets->bundle.arrays[array], (uint64_t)value);
}

void compact_put_name(struct packets *packets, enum compact_array array, const char *name)
{
	struct bundle *bundle = &packets->bundle;
	uint32_t known = bundle->names.count;
	uint32_t id = intern(&bundle->names, name, strlen(name))->id;

	if (id > known)
		proto_text(&bundle->arrays[COMPACT_NAMES], COMPACT_NAMES, name);
	compact_put(packets, array, id - 1);
}

void packets_flush(struct packets *packets)
{
	packets_end_bundle(packets);
	write_batch(packets);
}

void packets_free(struct packets *packets)
{
	for (size_t i = 0; i < ARRAY_SIZE(packets->bundle.arrays); i++)
		buffer_free(&packets->bundle.arrays[i]);
	buffer_free(&packets->bundle.events);
	intern_free(&packets->bundle.names);
	intern_free(&packets->symbols);
	buffer_free(&packets->batch);
	buffer_free(&packets->packed);
	codec_free(&packets->codec);
}
