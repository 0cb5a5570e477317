#include "formats/compressed.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "base/limits.h"

#define BLOCK_SIZE ((size_t)64 << 10)
#define LONGEST_GREETING 256

/* One call of a streaming decoder: it takes some of `in` and fills some of `out`. */
struct step {
	const uint8_t *in;
	size_t in_left;
	uint8_t out[BLOCK_SIZE];
	size_t out_size;
	bool stream_ended;
	const char *fault; /* or NULL */
};

static int unpack(const struct file *outer, uint64_t offset, int out_fd,
		  void (*decode)(void *, struct step *), void *decoder, struct error *warning,
		  struct error *err)
{
	struct file inner = { .fd = out_fd };
	struct step step = { 0 };
	uint8_t packed[BLOCK_SIZE];

	while (!step.fault) {
		bool output_pending = step.out_size == BLOCK_SIZE && !step.stream_ended;

		if (!step.in_left && !output_pending) {
			if (offset == outer->size)
				break;
			step.in = packed;
			step.in_left = MIN(BLOCK_SIZE, outer->size - offset);
			if (file_read(outer, offset, packed, step.in_left, err) < 0)
				return -1;
			offset += step.in_left;
		}
		decode(decoder, &step);
		if (file_append(&inner, step.out, step.out_size, err) < 0)
			return -1;
		if (limit_expansion_exceeded(outer->size, inner.size))
			return error_limit(err, LIMIT_EXPANSION_MESSAGE);
	}
	if (!step.fault && step.stream_ended)
		return 0;
	error_format(inner.size ? warning : err, "compressed data: offset %" PRIu64 ": %s",
		     offset - step.in_left, step.fault ? step.fault : "the file is cut short");
	return inner.size ? 0 : -1;
}

bool gzip_probe(const uint8_t *head, size_t size)
{
	return size >= 3 && !memcmp(head, "\x1f\x8b\x08", 3);
}

static void decode_gzip(void *decoder, struct step *step)
{
	z_stream *stream = decoder;

	if (step->stream_ended)
		inflateReset(stream); /* members may follow one another */
	stream->next_in = (Bytef *)step->in;
	stream->avail_in = (uInt)step->in_left;
	stream->next_out = step->out;
	stream->avail_out = BLOCK_SIZE;

	int status = inflate(stream, Z_NO_FLUSH);

	step->in = stream->next_in;
	step->in_left = stream->avail_in;
	step->out_size = BLOCK_SIZE - stream->avail_out;
	step->stream_ended = status == Z_STREAM_END;
	if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
		step->fault = stream->msg ? stream->msg : zError(status);
}

/* A gzip or zlib stream from @offset. */
static int inflate_file(const struct file *outer, uint64_t offset, int out_fd,
			struct error *warning, struct error *err)
{
	const int either_header = 32;
	z_stream stream = { 0 };

	if (inflateInit2(&stream, MAX_WBITS + either_header) != Z_OK)
		return error_no_memory(err);

	int status = unpack(outer, offset, out_fd, decode_gzip, &stream, warning, err);

	inflateEnd(&stream);
	return status;
}

int gzip_unwrap(const struct file *outer, int out_fd, struct error *warning, struct error *err)
{
	return inflate_file(outer, 0, out_fd, warning, err);
}

/* Where the zlib stream after atrace's greeting starts, or 0. */
static size_t atrace_data_offset(const uint8_t *head, size_t size)
{
	static const char start[] = "TRACE:\n\x78\x9c";
	const uint8_t *found = memmem(head, MIN(size, LONGEST_GREETING), start, strlen(start));

	/* The greeting is text. A binary trace may hold the same bytes, in a name. */
	if (!found || memchr(head, 0, (size_t)(found - head)))
		return 0;
	return (size_t)(found - head) + strlen("TRACE:\n");
}

bool atrace_probe(const uint8_t *head, size_t size)
{
	return atrace_data_offset(head, size);
}

int atrace_unwrap(const struct file *outer, int out_fd, struct error *warning, struct error *err)
{
	uint8_t head[LONGEST_GREETING];
	size_t size = MIN(outer->size, sizeof(head));

	if (file_read(outer, 0, head, size, err) < 0)
		return -1;
	return inflate_file(outer, atrace_data_offset(head, size), out_fd, warning, err);
}

bool zstd_probe(const uint8_t *head, size_t size)
{
	/* pzstd starts with a skippable frame. */
	return size >= 4 && (!memcmp(head, "\x28\xb5\x2f\xfd", 4) || !memcmp(head, "P*M\x18", 4));
}

static void decode_zstd(void *decoder, struct step *step)
{
	ZSTD_inBuffer in = { step->in, step->in_left, 0 };
	ZSTD_outBuffer out = { step->out, BLOCK_SIZE, 0 };
	size_t status = ZSTD_decompressStream(decoder, &out, &in);

	step->in += in.pos;
	step->in_left -= in.pos;
	step->out_size = out.pos;
	step->stream_ended = !status;
	if (ZSTD_isError(status))
		step->fault = ZSTD_getErrorName(status);
}

int zstd_unwrap(const struct file *outer, int out_fd, struct error *warning, struct error *err)
{
	ZSTD_DCtx *decoder = ZSTD_createDCtx();

	if (!decoder)
		return error_no_memory(err);

	int status = unpack(outer, 0, out_fd, decode_zstd, decoder, warning, err);

	ZSTD_freeDCtx(decoder);
	return status;
}
