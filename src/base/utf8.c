#include "base/utf8.h"

size_t utf8_decode(const char *text, size_t size, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text;

	*code = bytes[0];
	if (*code < 0x80)
		return 1;

	size_t length = *code >= 0xf0 ? 4 : *code >= 0xe0 ? 3 : 2;

	if (*code < 0xc0 || *code > 0xf4 || length > size)
		return 0;
	*code &= 0xffU >> (length + 1);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

void utf8_put_repaired(struct buffer *out, const char *text, size_t size)
{
	uint32_t code;

	for (size_t at = 0; at < size;) {
		size_t step = utf8_decode(text + at, size - at, &code);

		if (step)
			buffer_put(out, text + at, step);
		else
			buffer_printf(out, "\\x%02x", (uint8_t)text[at]);
		at += MAX(step, 1);
	}
}
