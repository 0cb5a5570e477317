#include "output/template.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define WIDEST 200

struct template_unit {
	const char *name;
	int decimals;
	int64_t step;  /* The last decimal stands for this much of the value's own unit. */
	int64_t whole; /* ten to the power of `decimals` */
	enum {
		ROUNDED,
		TRUNCATED,
		SCALED,
		REAL,
		HEXADECIMAL
	} style;
	const char *unknown;
};

static const struct template_unit units[] = {
	{ "", 0, 1, 1, TRUNCATED, "" },
	{ "us", 3, 1, 1000, TRUNCATED, "" },
	{ "ms", 3, 1000, 1000, ROUNDED, "" },
	{ "ms_down", 3, 1000, 1000, TRUNCATED, "-" },
	{ "ms6", 6, 1, 1000000, TRUNCATED, "" },
	{ "s", 6, 1000, 1000000, TRUNCATED, "" },
	{ "s9", 9, 1, 1000000000, TRUNCATED, "" },
	{ "auto", 3, 1, 1, SCALED, "" },
	{ "f1", 1, 1, 1, REAL, "" },
	{ "f2", 2, 1, 1, REAL, "" },
	{ "f3", 3, 1, 1, REAL, "" },
	{ "hex", 0, 1, 1, HEXADECIMAL, "" },
};

static bool is_word(const char *word, const char *start, const char *end)
{
	return !strncmp(word, start, (size_t)(end - start)) && !word[end - start];
}

/* @start to @end is what stands between the braces. */
static int parse_value(struct template_part *part, const char *start, const char *end,
		       const char *const *columns, size_t column_count, struct error *err)
{
	const char *at = start + strcspn(start, ":}");

	for (size_t i = column_count; i-- > 0;)
		if (is_word(columns[i], start, at))
			part->column = (int)i;
	if (part->column < 0)
		return error_set(err, "the query has no column %.*s", (int)(at - start), start);
	at += *at == ':';
	at += part->left = *at == '-';
	part->zeros = *at == '0';
	for (; *at >= '0' && *at <= '9'; at++)
		part->width = MIN(part->width * 10 + (size_t)(*at - '0'), WIDEST);
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (is_word(units[i].name, at, end))
			part->unit = &units[i];
	return part->unit ? 0 : error_set(err, "unknown unit in {%.*s}", (int)(end - start), start);
}

int template_compile(struct template *template, const char *text, const char *const *columns,
		     size_t column_count, struct error *err)
{
	while (*text) {
		struct template_part *part = array_push(&template->parts);
		const char *open = text + strcspn(text, "{"), *close = strchr(open, '}');

		*part = (struct template_part){ .literal = text,
						.literal_size = (size_t)(open - text),
						.column = -1 };
		if (!*open)
			break;
		if (open[1] == '{') {
			part->literal_size++;
			text = open + 2;
			continue;
		}
		if (!close)
			return error_set(err, "a { with no }");
		if (parse_value(part, open + 1, close, columns, column_count, err) < 0)
			return -1;
		text = close + 1;
	}
	return 0;
}

static void put_padded(struct sink *sink, const struct template_part *part, const char *text,
		       size_t size)
{
	if (!part->left && size < part->width)
		sink_put_spaces(sink, part->width - size);
	sink_put(sink, text, size);
	if (part->left && size < part->width)
		sink_put_spaces(sink, part->width - size);
}

static void put_slowly(struct sink *sink, const struct template_part *part, const struct cell *cell)
{
	const struct template_unit *unit = part->unit;
	double value = cell->type == CELL_REAL ? cell->real : (double)cell->integer;
	char text[400];

	if (unit->style == HEXADECIMAL) {
		snprintf(text, sizeof(text), "%llx", (unsigned long long)cell->integer);
	} else if (unit->style == SCALED) {
		double size = fabs(value);
		double scale = size >= 1e9 ? 1e9 : size >= 1e6 ? 1e6 : size >= 1e3 ? 1e3 : 1;

		snprintf(text, sizeof(text), "%.*f %s", scale > 1 ? 3 : 0, value / scale,
			 scale == 1e9	? "s "
			 : scale == 1e6 ? "ms"
			 : scale == 1e3 ? "us"
					: "ns");
	} else {
		snprintf(text, sizeof(text), "%.*f", unit->decimals,
			 value / (double)(unit->step * unit->whole));
	}
	put_padded(sink, part, text, strlen(text));
}

static inline void put_integer(struct sink *sink, const struct template_part *part,
			       const struct cell *cell)
{
	const struct template_unit *unit = part->unit;
	uint64_t value = magnitude_of(cell->integer);

	/* An exact half rounds as perf's does: whichever way its double happens to lie. */
	if (unit->style > TRUNCATED || (unit->style == ROUNDED && value % 1000 == 500)) {
		put_slowly(sink, part, cell);
		return;
	}
	if (unit->step == 1000)
		value = (value + (unit->style == ROUNDED ? 500 : 0)) / 1000;

	size_t decimals = (size_t)unit->decimals;
	size_t digits = MAX(digit_count(value), MAX(part->zeros ? part->width : 0, decimals + 1));
	size_t size = (cell->integer < 0) + digits + !!decimals;
	size_t spaces = part->width - MIN(size, part->width);

	if (!part->left)
		sink_put_spaces(sink, spaces);
	if (cell->integer < 0)
		sink_put_char(sink, '-');
	sink_put_digits(sink, value / (uint64_t)unit->whole, digits - decimals);
	if (decimals) {
		sink_put_char(sink, '.');
		sink_put_digits(sink, value, decimals);
	}
	if (part->left)
		sink_put_spaces(sink, spaces);
}

static void put_other(struct sink *sink, const struct template_part *part, const struct cell *cell)
{
	if (!part->left) {
		cell_put_on_right(sink, cell, part->width);
		return;
	}

	size_t width = cell_put_text(sink, cell);

	sink_put_spaces(sink, part->width - MIN(width, part->width));
}

void template_put(const struct template *template, struct sink *sink, const struct cell *row)
{
	for (size_t i = 0; i < template->parts.count; i++) {
		const struct template_part *part = &template->parts.items[i];

		sink_put(sink, part->literal, part->literal_size);
		if (part->column < 0)
			continue;

		const struct cell *cell = &row[part->column];

		if (cell->type == CELL_INTEGER)
			put_integer(sink, part, cell);
		else if (cell->type == CELL_NULL)
			put_padded(sink, part, part->unit->unknown, strlen(part->unit->unknown));
		else if (cell->type == CELL_REAL && part->unit->name[0])
			put_slowly(sink, part, cell);
		else
			put_other(sink, part, cell);
	}
}

void template_free(struct template *template)
{
	free(template->parts.items);
}
