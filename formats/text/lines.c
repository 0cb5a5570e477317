#include "formats/text/lines.h"

#include "base/limits.h"
#include "formats/text/substring.h"

#define BLOCK_SIZE ((size_t)256 << 10)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* Makes the block hold more than the longest line, unless the file ends first. */
static int refill(struct line_reader *reader, struct error *err)
{
	struct buffer *block = &reader->block;
	size_t left = block->size - reader->at;
	size_t size = (size_t)MIN(BLOCK_SIZE, reader->file->size - reader->offset);

	if (left > LIMIT_LINE_LENGTH || !size)
		return 0;
	if (left)
		memmove(block->data, block->data + reader->at, left);
	block->size = left;
	reader->at = 0;

	uint8_t *room = buffer_reserve(block, size + 1);

	if (file_read(reader->file, reader->offset, room, size, err) < 0)
		return -1;
	block->size += size;
	reader->offset += size;
	if (!reader->separator)
		reader->separator = !memchr(room, '\n', size) ? '\r' : '\n';
	return 0;
}

/* Skips the rest of an overlong line or a run of NULs. Gives false if the block ends first. */
static bool skip_remains(struct line_reader *reader)
{
	while ((reader->in_long_line || reader->in_zeros) && reader->at < reader->block.size) {
		char next = (char)reader->block.data[reader->at];

		if (reader->in_zeros && next)
			reader->in_zeros = false;
		else
			reader->at++;
		if (next == reader->separator)
			reader->in_long_line = false;
	}
	return reader->at < reader->block.size;
}

/* Web pages keep columns aligned with no-break spaces. Gives the new size. */
static size_t plain_spaces(char *text, size_t size)
{
	char *out = memchr(text, NO_BREAK_SPACE[0], size);
	const char *end = text + size;

	if (!out)
		return size;
	for (const char *at = out; at < end; at++) {
		bool is_space = end - at >= 2 && !memcmp(at, NO_BREAK_SPACE, 2);

		*out++ = (char)(is_space ? ' ' : *at);
		at += is_space;
	}
	return (size_t)(out - text);
}

int line_next(struct line_reader *reader, struct line *line, struct error *err)
{
	while (!skip_remains(reader)) {
		if (reader->offset == reader->file->size)
			return 0;
		if (refill(reader, err) < 0)
			return -1;
	}
	if (refill(reader, err) < 0)
		return -1;

	char *text = (char *)reader->block.data + reader->at;
	size_t left = MIN(reader->block.size - reader->at, LIMIT_LINE_LENGTH + 1);
	char *end = memchr(text, reader->separator, left);
	size_t whole_size = end ? (size_t)(end - text) : left, size = strnlen(text, whole_size);

	line->number = ++reader->number;
	line->is_broken = size < whole_size;
	line->is_too_long = size > LIMIT_LINE_LENGTH;
	line->is_unended = !end && !line->is_broken && !line->is_too_long;
	reader->in_zeros = line->is_broken;
	reader->in_long_line = line->is_too_long;
	reader->number -= line->is_broken;
	reader->at += size + (end && !line->is_broken);
	size = plain_spaces(text, size - line->is_too_long);
	while (size && (is_blank(text[size - 1]) || text[size - 1] == '\r'))
		size--;
	text[size] = '\0';
	line->text = after_prefix(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
	return 1;
}
