/* Text that is not known to be UTF-8, such as a task name cut in the middle of a character. */
#pragma once

#include "base/containers/buffer.h"

/* Decodes the character at @text into @code. Gives its size, or 0 if it is not valid. */
size_t utf8_decode(const char *text, size_t size, uint32_t *code);
/* Appends @text with each invalid byte written as \xNN. */
void utf8_put_repaired(struct buffer *out, const char *text, size_t size);
