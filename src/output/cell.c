#include "output/cell.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/utf8.h"

static size_t put_plain(struct sink *sink, const char *text, size_t size)
{
	if (sink)
		sink_put(sink, text, size);
	return size;
}

/* Writes a value other than text, as every format does, and gives its size. */
static size_t put_value(struct sink *sink, const struct cell *cell)
{
	char text[40];

	if (cell->type == CELL_INTEGER) {
		if (sink)
			sink_put_integer(sink, cell->integer);
		return (cell->integer < 0) + digit_count(magnitude_of(cell->integer));
	}
	if (cell->type == CELL_REAL) {
		snprintf(text, sizeof(text), "%.15g", cell->real);
		if (strtod(text, NULL) != cell->real)
			snprintf(text, sizeof(text), "%.17g", cell->real);
	} else {
		for (size_t i = 0; sink && cell->type == CELL_BLOB && i < cell->size; i++)
			sink_printf(sink, "%02x", (uint8_t)cell->bytes[i]);
		return cell->type == CELL_BLOB ? 2 * cell->size : 0;
	}
	return put_plain(sink, text, strlen(text));
}

/* The main blocks only. wcwidth() would make the output depend on which locales are installed. */
static size_t character_width(uint32_t code)
{
	static const struct {
		uint32_t first, last, width;
	} blocks[] = {
		{ 0x300, 0x36f, 0 },	 /* combining accents */
		{ 0x1100, 0x115f, 2 },	 /* Hangul Jamo */
		{ 0x200b, 0x200f, 0 },	 /* joiners */
		{ 0x2e80, 0xa4cf, 2 },	 /* CJK and kana */
		{ 0xac00, 0xd7a3, 2 },	 /* Hangul */
		{ 0xf900, 0xfaff, 2 },	 /* CJK compatibility */
		{ 0xfe00, 0xfe0f, 0 },	 /* variation selectors */
		{ 0xff01, 0xff60, 2 },	 /* fullwidth forms */
		{ 0x1f300, 0x1faff, 2 }, /* emoji */
		{ 0x20000, 0x3fffd, 2 }, /* CJK extensions */
	};

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		if (code >= blocks[i].first && code <= blocks[i].last)
			return blocks[i].width;
	return 1;
}

/* The C0 and C1 controls, and the marks that make a terminal reorder a line. */
static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x202a && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static size_t put_escaped(struct sink *sink, const char *text, size_t size)
{
	size_t width = 0;

	for (size_t at = 0, step; at < size; at += step) {
		uint32_t code;
		char escape[8];

		step = utf8_decode(text + at, size - at, &code);
		if (step && !is_control(code)) {
			put_plain(sink, text + at, step);
			width += step == 1 ? 1 : character_width(code);
			continue;
		}
		step = 1;
		if (text[at] == '\n' || text[at] == '\t')
			snprintf(escape, sizeof(escape), "\\%c", text[at] == '\n' ? 'n' : 't');
		else
			snprintf(escape, sizeof(escape), "\\x%02x", (uint8_t)text[at]);
		width += put_plain(sink, escape, strlen(escape));
	}
	return width;
}

/* Sets the top bit of some byte unless all eight are from the space to the tilde. */
static inline uint64_t unprintable_bits(uint64_t bytes)
{
	const uint64_t ones = UINT64_MAX / 0xff;

	return (bytes | (bytes - ones * ' ') | (bytes + ones)) & ones * 0x80;
}

static inline bool is_printable_ascii(const char *text, size_t size)
{
	uint64_t found = 0;

	if (size < sizeof(found)) {
		for (size_t i = 0; i < size; i++)
			found |= (uint8_t)(text[i] - ' ') > '~' - ' ';
		return !found;
	}
	for (size_t i = 0; i < size - sizeof(found); i += sizeof(found))
		found |= unprintable_bits(load_u64(text + i, false));
	return !(found | unprintable_bits(load_u64(text + size - sizeof(found), false)));
}

size_t cell_put_text(struct sink *sink, const struct cell *cell)
{
	if (cell->type != CELL_TEXT)
		return put_value(sink, cell);
	return likely(is_printable_ascii(cell->bytes, cell->size))
		       ? put_plain(sink, cell->bytes, cell->size)
		       : put_escaped(sink, cell->bytes, cell->size);
}

void cell_put_on_right(struct sink *sink, const struct cell *cell, size_t width)
{
	bool is_plain = cell->type == CELL_TEXT && is_printable_ascii(cell->bytes, cell->size);
	size_t used = is_plain ? cell->size : width ? cell_put_text(NULL, cell) : 0;

	sink_put_spaces(sink, width - MIN(used, width));
	if (is_plain)
		sink_put(sink, cell->bytes, cell->size);
	else
		cell_put_text(sink, cell);
}

static bool looks_like_formula(const struct cell *cell)
{
	return cell->size && cell->bytes[0] && strchr("=+-@\t\r", cell->bytes[0]);
}

static void put_csv_text(struct sink *sink, const struct cell *cell, bool guard)
{
	const char *text = cell->bytes;
	bool quoted = false, ascii = true;

	for (size_t i = 0; i < cell->size; i++) {
		quoted |= text[i] == ',' || text[i] == '"' || text[i] == '\n' || text[i] == '\r';
		ascii &= (int8_t)text[i] > 0;
	}
	if (quoted)
		sink_put_char(sink, '"');
	if (guard && looks_like_formula(cell))
		sink_put_char(sink, '\'');
	if (likely(ascii && !quoted)) {
		sink_put(sink, text, cell->size);
		return;
	}
	for (size_t at = 0, step; at < cell->size; at += MAX(step, 1)) {
		uint32_t code;

		step = utf8_decode(text + at, cell->size - at, &code);
		if (!step || !code)
			sink_printf(sink, "\\x%02x", (uint8_t)text[at]);
		else if (code == '"')
			sink_put_text(sink, "\"\"");
		else
			sink_put(sink, text + at, step);
	}
	if (quoted)
		sink_put_char(sink, '"');
}

void cell_put_csv(struct sink *sink, const struct cell *cell, bool guard)
{
	if (cell->type == CELL_INTEGER)
		sink_put_integer(sink, cell->integer);
	else if (cell->type == CELL_TEXT)
		put_csv_text(sink, cell, guard);
	else
		put_value(sink, cell);
}

static void put_json_text(struct sink *sink, const char *text, size_t size, bool in_html)
{
	for (size_t at = 0, step; at < size; at += MAX(step, 1)) {
		uint32_t code = (uint8_t)text[at];

		step = code < 0x80 ? 1 : utf8_decode(text + at, size - at, &code);
		if (!step)
			sink_printf(sink, "\\\\x%02x", (uint8_t)text[at]);
		else if (code == '"' || code == '\\')
			sink_put(sink, (char[]){ '\\', (char)code }, 2);
		else if (is_control(code) || (in_html && code == '<'))
			sink_printf(sink, "\\u%04x", code);
		else
			sink_put(sink, text + at, step);
	}
}

static inline void put_json(struct sink *sink, const struct cell *cell, bool in_html)
{
	if (cell->type == CELL_INTEGER) {
		sink_put_integer(sink, cell->integer);
	} else if (cell->type == CELL_NULL || (cell->type == CELL_REAL && !isfinite(cell->real))) {
		sink_put_text(sink, "null");
	} else if (cell->type == CELL_REAL) {
		put_value(sink, cell);
	} else {
		sink_put_char(sink, '"');
		if (cell->type == CELL_TEXT)
			put_json_text(sink, cell->bytes, cell->size, in_html);
		else
			put_value(sink, cell);
		sink_put_char(sink, '"');
	}
}

void cell_put_json(struct sink *sink, const struct cell *cell)
{
	put_json(sink, cell, false);
}

void cell_put_json_in_html(struct sink *sink, const struct cell *cell)
{
	put_json(sink, cell, true);
}
