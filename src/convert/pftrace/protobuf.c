#include "convert/pftrace/protobuf.h"

#include "base/utf8.h"
#include "base/util.h"

#define LONGEST_VARINT 10

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_SIZED = 2,
};

static size_t write_varint(uint8_t *bytes, uint64_t value)
{
	size_t size = 0;

	for (; value > 0x7f; value >>= 7)
		bytes[size++] = (uint8_t)(value | 0x80);
	bytes[size] = (uint8_t)value;
	return size + 1;
}

void proto_varint(struct buffer *out, uint64_t value)
{
	out->size += write_varint(buffer_reserve(out, LONGEST_VARINT), value);
}

static void put_tag(struct buffer *out, unsigned field, enum wire_type type)
{
	proto_varint(out, field << 3 | type);
}

void proto_integer(struct buffer *out, unsigned field, int64_t value)
{
	if (value == NO_VALUE)
		return;
	put_tag(out, field, WIRE_VARINT);
	proto_varint(out, (uint64_t)value);
}

void proto_bytes(struct buffer *out, unsigned field, const void *data, size_t size)
{
	put_tag(out, field, WIRE_SIZED);
	proto_varint(out, size);
	buffer_put(out, data, size);
}

void proto_text(struct buffer *out, unsigned field, const char *text)
{
	if (!text)
		return;

	size_t begun = proto_begin(out, field);

	utf8_put_repaired(out, text, strlen(text));
	proto_end(out, begun);
}

size_t proto_begin(struct buffer *out, unsigned field)
{
	put_tag(out, field, WIRE_SIZED);
	return out->size;
}

/* The size stands before the message, which therefore moves up to make room for it. */
void proto_end(struct buffer *out, size_t begun)
{
	uint8_t head[LONGEST_VARINT];
	size_t size = out->size - begun, head_size = write_varint(head, size);

	buffer_reserve(out, head_size);
	memmove(out->data + begun + head_size, out->data + begun, size);
	memcpy(out->data + begun, head, head_size);
	out->size += head_size;
}
