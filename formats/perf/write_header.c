#include "formats/perf/write_header.h"

#include <stdlib.h>

#include "base/files/codec.h"
#include "formats/perf/write_record.h"
#include "formats/private.h"

#define MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" in little-endian */
#define ATTR_FLAGS_OFFSET 40
#define ATTR_ENTRY_SIZE (PERF_WRITTEN_ATTR_SIZE + 16)
#define STRING_ALIGNMENT 64

static uint8_t reverse_bits(uint8_t byte)
{
	uint8_t reversed = 0;

	for (int bit = 0; bit < 8; bit++)
		reversed |= (uint8_t)((byte >> bit & 1) << (7 - bit));
	return reversed;
}

static void encode_attr(uint8_t *to, const struct perf_event_attr *attr, bool swap)
{
	static const uint8_t widths[] = { 4, 4, 8, 8, 8, 8, 8, 4, 4, 8, 8, 8, 8, 4, 4, 8, 4, 2, 2 };
	const uint8_t *from = (const uint8_t *)attr;

	for (size_t i = 0, at = 0; i < ARRAY_SIZE(widths); at += widths[i++])
		store_unsigned(to + at, widths[i], load_unsigned(from + at, widths[i], false),
			       swap);
	/* The flags are a C bitfield: each keeps its byte, and the bits run the other way. */
	for (size_t at = ATTR_FLAGS_OFFSET; swap && at < ATTR_FLAGS_OFFSET + 8; at++)
		to[at] = reverse_bits(from[at]);
	store_unsigned(to + offsetof(struct perf_event_attr, size), 4, PERF_WRITTEN_ATTR_SIZE,
		       swap);
}

void perf_header_add_event(struct perf_header *header, const struct perf_event_attr *attr,
			   const char *name, const uint64_t *ids, size_t id_count)
{
	struct perf_header_event *event = array_push(&header->events);

	event->ids = abi_buffer(&header->abi);
	encode_attr(event->attr, attr, event->ids.swap);
	for (size_t i = 0; i < id_count; i++)
		buffer_put_unsigned(&event->ids, 8, ids[i]);
	buffer_put_text(&event->name, name);
}

struct buffer *perf_header_feature(struct perf_header *header, unsigned feature)
{
	header->features[feature].swap = abi_buffer(&header->abi).swap;
	return &header->features[feature];
}

static void put_padded(struct buffer *out, const char *text)
{
	size_t length = strlen(text);

	buffer_put(out, text, length);
	buffer_put_repeated(out, 0, roundup(length + 1, STRING_ALIGNMENT) - length);
}

void perf_put_string(struct buffer *out, const char *text)
{
	buffer_put_unsigned(out, 4, roundup(strlen(text) + 1, STRING_ALIGNMENT));
	put_padded(out, text);
}

void perf_header_add_group(struct perf_header *header, uint32_t leader, uint32_t size)
{
	struct buffer *body = perf_header_feature(header, PERF_FEATURE_GROUP_DESC);

	if (!body->size)
		buffer_put_unsigned(body, 4, 0);
	perf_put_string(body, "{anon_group}");
	buffer_put_unsigned(body, 4, leader);
	buffer_put_unsigned(body, 4, size);
	store_unsigned(body->data, 4, load_u32(body->data, body->swap) + 1, body->swap);
}

void perf_header_add_build_id(struct perf_header *header, const char *path, bool kernel,
			      const uint8_t *id, size_t size)
{
	struct buffer *body = perf_header_feature(header, PERF_FEATURE_BUILD_ID);
	uint16_t mode = kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	size_t start = perf_open_record(body, 0, mode | PERF_MISC_BUILD_ID_HAS_SIZE);

	size = MIN(size, BUILD_ID_MAX);
	buffer_put_unsigned(body, 4, UINT32_MAX); /* the host, as against a guest's pid */
	buffer_put(body, id, size);
	buffer_put_repeated(body, 0, BUILD_ID_MAX - size);
	buffer_put_unsigned(body, 1, size);
	buffer_put_repeated(body, 0, 3);
	put_padded(body, path);
	/* No file has a path that is too long for a record, so nothing is lost with it. */
	if (!perf_close_record(body, start))
		body->size = start;
}

void perf_header_set_compressed(struct perf_header *header, int level, uint32_t largest)
{
	const uint32_t version = 0, zstd = 1, ratio = 1;
	const uint32_t words[] = { version, zstd, (uint32_t)level, ratio, largest };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		buffer_put_unsigned(perf_header_feature(header, PERF_FEATURE_COMPRESSED), 4,
				    words[i]);
}

int perf_header_set_kallsyms(struct perf_header *header, const struct buffer *text,
			     struct error *err)
{
	struct buffer *body = perf_header_feature(header, PERF_FEATURE_KWORK_KALLSYMS);
	SCOPED(codec_free) struct codec codec = { .kind = COMPRESSION_ZSTD, .level = 1 };

	body->size = 0;
	buffer_put_unsigned(body, 8, text->size);
	return codec_pack(&codec, text->data, text->size, body, err);
}

void perf_header_free(struct perf_header *header)
{
	for (size_t i = 0; i < header->events.count; i++) {
		buffer_free(&header->events.items[i].ids);
		buffer_free(&header->events.items[i].name);
	}
	free(header->events.items);
	for (size_t i = 0; i < PERF_FEATURE_BITS; i++)
		buffer_free(&header->features[i]);
	*header = (struct perf_header){ .abi = header->abi };
}

static void describe_events(struct perf_header *header)
{
	struct buffer *body = perf_header_feature(header, PERF_FEATURE_EVENT_DESC);

	body->size = 0;
	buffer_put_unsigned(body, 4, header->events.count);
	buffer_put_unsigned(body, 4, PERF_WRITTEN_ATTR_SIZE);
	for (size_t i = 0; i < header->events.count; i++) {
		struct perf_header_event *event = &header->events.items[i];

		buffer_put(body, event->attr, sizeof(event->attr));
		buffer_put_unsigned(body, 4, event->ids.size / 8);
		perf_put_string(body, buffer_text(&event->name));
		buffer_put(body, event->ids.data, event->ids.size);
	}
}

static uint64_t data_offset(const struct perf_header *header)
{
	uint64_t offset = PERF_FILE_HEADER_SIZE;

	for (size_t i = 0; i < header->events.count; i++)
		offset += header->events.items[i].ids.size + ATTR_ENTRY_SIZE;
	return offset;
}

static void put_extent(struct buffer *out, uint64_t offset, uint64_t size)
{
	buffer_put_unsigned(out, 8, offset);
	buffer_put_unsigned(out, 8, size);
}

void perf_put_head(struct buffer *out, struct perf_header *header, uint64_t data_size)
{
	uint64_t attrs_size = (uint64_t)header->events.count * ATTR_ENTRY_SIZE;
	uint64_t ids_offset = PERF_FILE_HEADER_SIZE;
	unsigned word_bits = 8U * header->abi.long_size;

	describe_events(header);
	buffer_put_unsigned(out, 8, MAGIC);
	buffer_put_unsigned(out, 8, PERF_FILE_HEADER_SIZE);
	buffer_put_unsigned(out, 8, ATTR_ENTRY_SIZE);
	put_extent(out, data_offset(header) - attrs_size, attrs_size);
	put_extent(out, data_offset(header), data_size);
	put_extent(out, 0, 0);
	for (unsigned first = 0; first < PERF_FEATURE_BITS; first += word_bits) {
		uint64_t word = 0;

		for (unsigned bit = 0; bit < word_bits; bit++)
			word |= (uint64_t)(header->features[first + bit].size > 0) << bit;
		buffer_put_unsigned(out, header->abi.long_size, word);
	}
	for (size_t i = 0; i < header->events.count; i++)
		buffer_put(out, header->events.items[i].ids.data, header->events.items[i].ids.size);
	for (size_t i = 0; i < header->events.count; i++) {
		const struct perf_header_event *event = &header->events.items[i];

		buffer_put(out, event->attr, sizeof(event->attr));
		put_extent(out, ids_offset, event->ids.size);
		ids_offset += event->ids.size;
	}
}

void perf_put_tail(struct buffer *out, struct perf_header *header, uint64_t data_size)
{
	const struct buffer *features = header->features;
	uint64_t offset = data_offset(header) + data_size;

	describe_events(header);
	for (size_t i = 0; i < PERF_FEATURE_BITS; i++)
		offset += features[i].size ? 16 : 0;
	for (size_t i = 0; i < PERF_FEATURE_BITS; i++) {
		if (features[i].size)
			put_extent(out, offset, features[i].size);
		offset += features[i].size;
	}
	for (size_t i = 0; i < PERF_FEATURE_BITS; i++)
		buffer_put(out, features[i].data, features[i].size);
}

/* The data follows the record, outside its size. */
static void put_pipe_tracing_data(struct buffer *out, const struct buffer *data)
{
	size_t start = perf_open_record(out, PERF_TOOL_TRACING_DATA, 0);

	buffer_put_unsigned(out, 4, roundup(data->size, 8));
	perf_close_record(out, start);
	buffer_put(out, data->data, data->size);
	buffer_put_repeated(out, 0, roundup(data->size, 8) - data->size);
}

/* Each entry of the feature is a record but for its type. */
static void put_pipe_build_ids(struct buffer *out, const struct buffer *entries)
{
	for (size_t at = 0, size; at < entries->size; at += size) {
		size = load_u16(entries->data + at + 6, entries->swap);
		buffer_put_unsigned(out, 4, PERF_TOOL_BUILD_ID);
		buffer_put(out, entries->data + at + 4, size - 4);
	}
}

int perf_put_pipe_head(struct buffer *out, struct perf_header *header, struct error *err)
{
	const struct buffer *features = header->features;

	describe_events(header);
	buffer_put_unsigned(out, 8, MAGIC);
	buffer_put_unsigned(out, 8, PERF_PIPE_HEADER_SIZE);
	for (size_t i = 0; i < header->events.count; i++) {
		struct perf_header_event *event = &header->events.items[i];
		size_t start = perf_open_record(out, PERF_TOOL_ATTR, 0);

		buffer_put(out, event->attr, sizeof(event->attr));
		buffer_put(out, event->ids.data, event->ids.size);
		if (!perf_close_record(out, start))
			return error_set(err, "%s has too many ids for perf's pipe mode",
					 buffer_text(&event->name));
	}
	for (unsigned i = PERF_FEATURE_BUILD_ID + 1; i < PERF_FEATURE_BITS; i++) {
		if (!features[i].size)
			continue;

		size_t start = perf_open_record(out, PERF_TOOL_FEATURE, 0);

		buffer_put_unsigned(out, 8, i);
		buffer_put(out, features[i].data, features[i].size);
		buffer_put_repeated(out, 0, roundup(features[i].size, 8) - features[i].size);
		if (!perf_close_record(out, start))
			return error_set(err, "feature %u is too large for perf's pipe mode", i);
	}
	if (features[PERF_FEATURE_TRACING_DATA].size)
		put_pipe_tracing_data(out, &features[PERF_FEATURE_TRACING_DATA]);
	put_pipe_build_ids(out, &features[PERF_FEATURE_BUILD_ID]);
	return 0;
}
