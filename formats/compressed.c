#include "formats/compressed.h"

#include <inttypes.h>
#include <string.h>

#include "base/codec.h"
#include "base/limits.h"

#define BLOCK_SIZE ((size_t)64 << 10)
#define LONGEST_GREETING 256

/* A file that is cut short or corrupt gives what came before that, with a @warning. */
static int unpack(const struct file *outer, uint64_t offset, enum compression kind, int out_fd,
		  struct error *warning, struct error *err)
{
	struct file inner = { .fd = out_fd };
	struct codec codec = { .kind = kind };
	struct cursor packed = { .file_offset = offset };
	struct buffer plain = { 0 };
	struct error fault = { .message = "the file is cut short" };
	uint8_t block[BLOCK_SIZE];
	int status = 0, frame = 0; /* the second is what the codec gave last */

	while (status == 0 && frame >= 0) {
		offset = cursor_offset(&packed);
		if (!cursor_left(&packed) && (frame || plain.size < BLOCK_SIZE)) {
			packed = cursor_over(block, size_within(outer->size - offset, BLOCK_SIZE),
					     offset, false);
			if (!packed.size ||
			    (status = file_read(outer, offset, block, packed.size, err)) < 0)
				break;
		}
		plain.size = 0;
		frame = codec_unpack_stream(&codec, &packed, &plain, BLOCK_SIZE, &fault);
		status = file_append(&inner, plain.data, plain.size, err);
		if (status == 0 && limit_expansion_exceeded(outer->size, inner.size))
			status = error_limit(err, LIMIT_EXPANSION_MESSAGE);
	}
	codec_free(&codec);
	buffer_free(&plain);
	if (status < 0 || frame > 0)
		return status;

	bool is_salvaged = inner.size && !fault.is_final;

	error_format(is_salvaged ? warning : err, "compressed data: offset %" PRIu64 ": %s",
		     cursor_offset(&packed), fault.message);
	return is_salvaged ? 0 : -1;
}

bool gzip_probe(const uint8_t *head, size_t size)
{
	return size >= 3 && !memcmp(head, "\x1f\x8b\x08", 3);
}

int gzip_unwrap(const struct file *outer, int out_fd, struct error *warning, struct error *err)
{
	return unpack(outer, 0, COMPRESSION_ZLIB, out_fd, warning, err);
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
	size_t size = size_within(outer->size, sizeof(head));

	if (file_read(outer, 0, head, size, err) < 0)
		return -1;
	return unpack(outer, atrace_data_offset(head, size), COMPRESSION_ZLIB, out_fd, warning,
		      err);
}

bool zstd_probe(const uint8_t *head, size_t size)
{
	/* pzstd starts with a skippable frame. */
	return size >= 4 && (!memcmp(head, "\x28\xb5\x2f\xfd", 4) || !memcmp(head, "P*M\x18", 4));
}

int zstd_unwrap(const struct file *outer, int out_fd, struct error *warning, struct error *err)
{
	return unpack(outer, 0, COMPRESSION_ZSTD, out_fd, warning, err);
}
