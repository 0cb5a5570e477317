#include "formats/utf16.h"

#include <iconv.h>
#include <inttypes.h>
#include <string.h>

#define BLOCK_SIZE ((size_t)16 << 10)

bool utf16_probe(const uint8_t *head, size_t size)
{
	return size >= 2 && (!memcmp(head, "\xff\xfe", 2) || !memcmp(head, "\xfe\xff", 2));
}

static int convert(iconv_t converter, const struct file *outer, int out_fd, struct error *warning,
		   struct error *err)
{
	struct file inner = { .fd = out_fd };
	char wide[BLOCK_SIZE], narrow[2 * BLOCK_SIZE];

	for (uint64_t offset = 0; offset < outer->size;) {
		size_t in_left = (size_t)MIN(sizeof(wide), outer->size - offset),
		       room = sizeof(narrow);
		char *in = wide, *out = narrow;

		if (file_read(outer, offset, wide, in_left, err) < 0)
			return -1;
		iconv(converter, &in, &in_left, &out, &room);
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

int utf16_unwrap(const struct file *outer, int out_fd, struct error *warning, struct error *err)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	if (converter == (iconv_t)-1)
		return error_errno(err, "cannot convert");

	int status = convert(converter, outer, out_fd, warning, err);

	iconv_close(converter);
	return status;
}
