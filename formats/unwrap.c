#include "formats/unwrap.h"

#include <iconv.h>
#include <inttypes.h>
#include <string.h>

#include "base/files/codec.h"
#include "base/limits.h"
#include "formats/journal/unwrap.h"
#include "formats/summary/summary.h"

#define BLOCK_SIZE ((size_t)64 << 10)
#define LONGEST_GREETING 256

/* A file that is cut short or corrupt gives what came before that, with a @warning. */
static int unpack(const struct file *outer, uint64_t offset, enum compression kind, int out_fd,
		  struct error *warning, struct error *err)
{
	SCOPED(codec_free) struct codec codec = { .kind = kind };
	SCOPED(buffer_free) struct buffer plain = { 0 };
	struct file inner = { .fd = out_fd };
	struct cursor packed = { .file_offset = offset };
	struct error fault = { .message = "the file is cut short" };
	uint8_t block[BLOCK_SIZE];
	int frame = 0; /* what the codec gave last */

	while (frame >= 0) {
		offset = cursor_offset(&packed);
		if (!cursor_left(&packed) && (frame || plain.size < BLOCK_SIZE)) {
			packed = cursor_over(block, size_within(outer->size - offset, BLOCK_SIZE),
					     offset, false);
			if (!packed.size)
				break;
			if (file_read(outer, offset, block, packed.size, err) < 0)
				return -1;
		}
		plain.size = 0;
		frame = codec_unpack_stream(&codec, &packed, &plain, BLOCK_SIZE, &fault);
		if (file_append(&inner, plain.data, plain.size, err) < 0)
			return -1;
		if (limit_expansion_exceeded(outer->size, inner.size))
			return error_limit(err, LIMIT_EXPANSION_MESSAGE);
	}
	if (frame > 0)
		return 0;
	error_format(inner.size ? warning : err, "compressed data: offset %" PRIu64 ": %s",
		     cursor_offset(&packed), fault.message);
	return inner.size ? 0 : -1;
}

static int unwrap_gzip(const struct file *outer, int out_fd, struct error *warning,
		       struct error *err)
{
	return unpack(outer, 0, COMPRESSION_ZLIB, out_fd, warning, err);
}

static int unwrap_zstd(const struct file *outer, int out_fd, struct error *warning,
		       struct error *err)
{
	return unpack(outer, 0, COMPRESSION_ZSTD, out_fd, warning, err);
}

/* Gives the offset of the zlib stream after atrace's greeting, or 0. */
static size_t atrace_data_offset(const uint8_t *head, size_t size)
{
	static const char start[] = "TRACE:\n\x78\x9c";
	const uint8_t *found = memmem(head, MIN(size, LONGEST_GREETING), start, strlen(start));

	/* The greeting is text. A binary trace may hold the same bytes, in a name. */
	if (!found || memchr(head, 0, (size_t)(found - head)))
		return 0;
	return (size_t)(found - head) + strlen("TRACE:\n");
}

static int unwrap_atrace(const struct file *outer, int out_fd, struct error *warning,
			 struct error *err)
{
	uint8_t head[LONGEST_GREETING];
	size_t size = size_within(outer->size, sizeof(head));

	if (file_read(outer, 0, head, size, err) < 0)
		return -1;
	return unpack(outer, atrace_data_offset(head, size), COMPRESSION_ZLIB, out_fd, warning,
		      err);
}

static int convert_utf16(iconv_t converter, const struct file *outer, int out_fd,
			 struct error *warning, struct error *err)
{
	struct file inner = { .fd = out_fd };
	char wide[BLOCK_SIZE / 2], narrow[BLOCK_SIZE];

	for (uint64_t offset = 0; offset < outer->size;) {
		size_t left = size_within(outer->size - offset, sizeof(wide));
		size_t room = sizeof(narrow);
		char *in = wide, *out = narrow;

		if (file_read(outer, offset, wide, left, err) < 0)
			return -1;
		iconv(converter, &in, &left, &out, &room);
		if (in == wide) {
			error_format(warning, "offset %" PRIu64 ": not UTF-16 from here on",
				     offset);
			break;
		}
		if (file_append(&inner, narrow, (size_t)(out - narrow), err) < 0)
			return -1;
		offset += (uint64_t)(in - wide);
	}
	return 0;
}

/* PowerShell saves what adb prints as UTF-16. */
static int unwrap_utf16(const struct file *outer, int out_fd, struct error *warning,
			struct error *err)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	if (converter == (iconv_t)-1)
		return error_errno(err, "cannot convert");

	int status = convert_utf16(converter, outer, out_fd, warning, err);

	iconv_close(converter);
	return status;
}

static bool has_magic(const uint8_t *head, size_t size, const char *magic)
{
	return size >= strlen(magic) && !memcmp(head, magic, strlen(magic));
}

struct wrapper wrapper_find(const uint8_t *head, size_t size)
{
	if (has_magic(head, size, "\x1f\x8b\x08"))
		return (struct wrapper){ "gzip", unwrap_gzip };
	/* pzstd starts with a skippable frame. */
	if (has_magic(head, size, "\x28\xb5\x2f\xfd") || has_magic(head, size, "P*M\x18"))
		return (struct wrapper){ "zstd", unwrap_zstd };
	if (atrace_data_offset(head, size))
		return (struct wrapper){ "atrace -z", unwrap_atrace };
	if (has_magic(head, size, "\xff\xfe") || has_magic(head, size, "\xfe\xff"))
		return (struct wrapper){ "UTF-16", unwrap_utf16 };
	if (journal_probe(head, size) && !summary_probe(head, size))
		return (struct wrapper){ "journal", journal_unwrap };
	return (struct wrapper){ 0 };
}
