#include "output/sink.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/files/file.h"

void sink_start(struct sink *sink, int fd, const char *name)
{
	sink->fd = fd;
	sink->name = name;
	sink->codec = (struct codec){ .is_file = true };
	sink->packed = (struct buffer){ 0 };
	sink->failed = false;
	sink->drain_count = 0;
	sink->size = 0;
}

static int write_data(struct sink *sink, enum codec_flush flush)
{
	struct buffer *packed = &sink->packed;

	if (sink->codec.kind == COMPRESSION_NONE)
		return write_all(sink->fd, sink->data, sink->size, &sink->error);
	packed->size = 0;
	if (codec_pack_stream(&sink->codec, sink->data, sink->size, flush, packed, &sink->error) <
	    0)
		return -1;
	return write_all(sink->fd, packed->data, packed->size, &sink->error);
}

void sink_drain(struct sink *sink)
{
	sink->failed = sink->failed || write_data(sink, CODEC_MORE) < 0;
	sink->drain_count++;
	sink->size = 0;
}

void sink_end(struct sink *sink, bool is_cut)
{
	sink->failed = sink->failed || write_data(sink, is_cut ? CODEC_MORE : CODEC_END) < 0;
	sink->size = 0;
	codec_free(&sink->codec);
	buffer_free(&sink->packed);
	sink->codec.kind = COMPRESSION_NONE;
}

int sink_flush(struct sink *sink, struct error *err)
{
	sink_drain(sink);
	return sink->failed ? error_set(err, "%s: %s", sink->name, sink->error.message) : 0;
}

void sink_put_long(struct sink *sink, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		sink_put_char(sink, ((const char *)data)[i]);
}

const char digit_pairs[] = "00010203040506070809101112131415161718192021222324"
			   "25262728293031323334353637383940414243444546474849"
			   "50515253545556575859606162636465666768697071727374"
			   "75767778798081828384858687888990919293949596979899";

void sink_put_integer(struct sink *sink, int64_t value)
{
	if (value < 0)
		sink_put_char(sink, '-');
	sink_put_digits(sink, magnitude_of(value), digit_count(magnitude_of(value)));
}

void sink_printf(struct sink *sink, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	sink_put_text(sink, text);
}
