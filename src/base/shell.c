#include "base/shell.h"

#include <string.h>

#include "base/utf8.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@"

static bool is_control(uint32_t code)
{
	return code < ' ' || (code >= 0x7f && code < 0xa0);
}

void shell_put_word(struct buffer *out, const char *word)
{
	const char *quote = *word && !word[strspn(word, PLAIN_CHARACTERS)] ? "" : "'";

	buffer_put_text(out, quote);
	for (const char *end = word + strlen(word); word < end;) {
		uint32_t code = 0;
		size_t size = utf8_decode(word, (size_t)(end - word), &code);

		if (*word == '\'') {
			buffer_put_text(out, "'\\''");
		} else if (!size || is_control(code)) {
			buffer_printf(out, "'$'\\%03o''", (unsigned char)*word);
			size = 1;
		} else {
			buffer_put(out, word, size);
		}
		word += size;
	}
	buffer_put_text(out, quote);
}

void shell_put_path(struct buffer *out, const char *path)
{
	if (path[0] == '-' && path[1])
		buffer_put_text(out, "./");
	shell_put_word(out, path);
}
