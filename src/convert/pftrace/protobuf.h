/* Appends the fields of a protocol buffer. The caller knows their numbers and types. */
#pragma once

#include <string.h>

#include "base/containers/buffer.h"

/* Appends a bare number, as in a packed array. */
void proto_varint(struct buffer *out, uint64_t value);
/* Appends any integer, flag or enum. A field whose @value is NO_VALUE is left out. */
void proto_integer(struct buffer *out, unsigned field, int64_t value);
/* Appends a message that is already encoded, or a packed array. */
void proto_bytes(struct buffer *out, unsigned field, const void *data, size_t size);
/* A string must be UTF-8, so other bytes are escaped. A NULL @text is left out. */
void proto_text(struct buffer *out, unsigned field, const char *text);

/* What is appended between these two is the field's message. Pass on what the first gives. */
size_t proto_begin(struct buffer *out, unsigned field);
void proto_end(struct buffer *out, size_t begun);
