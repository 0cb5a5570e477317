#include "formats/text/numbers.h"

#include "base/limits.h"

static bool has_hex_prefix(struct substring text)
{
	return substring_size(text) > 2 && text.start[0] == '0' && text.start[1] == 'x';
}

static bool read_decimal(struct substring text, uint64_t *value)
{
	*value = 0;
	for (const char *at = text.start; at < text.end; at++)
		if (!is_digit(*at) || __builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, *at - '0', value))
			return false;
	return text.start < text.end;
}

bool substring_hex(struct substring text, int64_t *value)
{
	uint64_t bits = 0;

	if (has_hex_prefix(text))
		text.start += 2;
	if (!substring_size(text) || substring_size(text) > 16)
		return false;
	for (const char *at = text.start; at < text.end; at++) {
		int letter = (*at | 0x20) - 'a';

		if (!is_digit(*at) && (letter < 0 || letter > 5))
			return false;
		bits = bits << 4 | (uint64_t)(is_digit(*at) ? *at - '0' : letter + 10);
	}
	*value = (int64_t)bits;
	return true;
}

bool substring_integer(struct substring text, int64_t *value)
{
	bool negative = substring_size(text) && *text.start == '-';
	uint64_t magnitude;

	if (has_hex_prefix(text))
		return substring_hex(text, value);
	text.start += negative;
	if (!read_decimal(text, &magnitude) || (negative && magnitude > INT64_MAX))
		return false;
	*value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
	return true;
}

bool substring_scaled(struct substring text, int64_t unit, int64_t *value)
{
	const char *point = memchr(text.start, '.', substring_size(text));
	uint64_t whole;

	if (!read_decimal((struct substring){ text.start, point ? point : text.end }, &whole) ||
	    whole >= (uint64_t)(LIMIT_TIME / unit))
		return false;
	*value = (int64_t)whole * unit;
	for (const char *at = point ? point + 1 : text.end; at < text.end; at++) {
		if (!is_digit(*at))
			return false;
		unit /= 10;
		*value += (*at - '0') * unit;
	}
	return true;
}

bool substring_id(struct substring text, int32_t *value)
{
	uint64_t number;

	if (!read_decimal(text, &number) || number > INT32_MAX)
		return false;
	*value = (int32_t)number;
	return true;
}

bool substring_perf_id(struct substring text, int32_t *value)
{
	if (!substring_is(text, "-1"))
		return substring_id(text, value);
	*value = -1;
	return true;
}
