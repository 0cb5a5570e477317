#include "base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool parse_integer(const char *text, int64_t *value)
{
	const char *digits = text + (*text == '-');
	char *end;

	if (!isdigit((unsigned char)*digits))
		return false;
	errno = 0;
	*value = strtoll(text, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);
	return !errno && !*end;
}

/* Reads the first @length characters as a decimal, times @unit, which is a power of ten. */
static bool parse_scaled(const char *text, size_t length, int64_t unit, int64_t *value)
{
	const char *end = text + length;
	int64_t whole = 0;
	int digits = 0;

	for (; text < end && isdigit((unsigned char)*text); text++, digits++) {
		if (whole > LIMIT_TIME / 10)
			return false;
		whole = whole * 10 + (*text - '0');
	}
	if (whole >= LIMIT_TIME / unit)
		return false;
	*value = whole * unit;
	if (text < end && *text == '.') {
		for (text++; text < end && isdigit((unsigned char)*text); text++, digits++) {
			unit /= 10;
			if (!unit)
				return false;
			*value += (*text - '0') * unit;
		}
	}
	return digits && text == end;
}

bool parse_seconds(const char *text, int64_t *ns)
{
	return parse_scaled(text, strlen(text), NS_PER_SECOND, ns);
}

/* @words has spaces between them. Case is ignored. */
static bool is_among(const char *word, const char *words)
{
	for (size_t size; (size = strcspn(words, " ")); words += size + (words[size] == ' '))
		if (size == strlen(word) && !strncasecmp(word, words, size))
			return true;
	return false;
}

static bool parse_with_unit(const char *text, bool takes_words, int64_t *ns)
{
	/* Keyboards give either the micro sign or the Greek letter. */
	static const struct {
		const char *symbol, *words;
		int64_t power_of_ten, factor;
	} units[] = {
		{ "ns", "ns nsec nsecs nanosecond nanoseconds", 1, 1 },
		{ "us", "us usec usecs microsecond microseconds", 1000, 1 },
		{ "\u00b5s", "", 1000, 1 },
		{ "\u03bcs", "", 1000, 1 },
		{ "ms", "ms msec msecs millisecond milliseconds", 1000000, 1 },
		{ "s", "s sec secs second seconds", NS_PER_SECOND, 1 },
		{ "min", "min mins minute minutes", NS_PER_SECOND, 60 },
		{ "h", "h hour hours", NS_PER_SECOND, 3600 },
	};
	size_t length = strspn(text, "0123456789.");
	const char *unit = text + length + strspn(text + length, " ");

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(unit, units[i].symbol) ||
		    (takes_words && is_among(unit, units[i].words)))
			return parse_scaled(text, length, units[i].power_of_ten, ns) &&
			       !__builtin_mul_overflow(*ns, units[i].factor, ns) &&
			       *ns < LIMIT_TIME;
	return false;
}

bool parse_duration(const char *text, int64_t *ns)
{
	return parse_with_unit(text, true, ns);
}

bool parse_plain_duration(const char *text, int64_t *ns)
{
	return parse_with_unit(text, false, ns);
}

bool parse_seconds_or_duration(const char *text, int64_t *ns)
{
	return parse_seconds(text, ns) || parse_duration(text, ns);
}

static bool take_cpu(const char **text, int *cpu)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;

	unsigned long number = strtoul(*text, &end, 10);

	*text = end;
	*cpu = (int)MIN(number, LIMIT_CPUS);
	return number < LIMIT_CPUS;
}

bool parse_cpu_list(const char *text, struct cpu_list *list)
{
	*list = (struct cpu_list){ .highest = -1 };
	return parse_more_cpus(text, list);
}

bool parse_more_cpus(const char *text, struct cpu_list *list)
{
	for (;; text++) {
		int first, last;

		if (!take_cpu(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!take_cpu(&text, &last) || last < first)
				return false;
		}
		for (int cpu = first; cpu <= last; cpu++)
			cpu_list_add(list, cpu);
		if (*text != ',')
			return !*text;
	}
}

void cpu_list_print(const struct cpu_list *list, struct buffer *out)
{
	const char *comma = "";

	for (int cpu = 0; cpu <= list->highest; cpu++) {
		int first = cpu;

		if (!cpu_list_has(list, cpu))
			continue;
		while (cpu_list_has(list, cpu + 1))
			cpu++;
		buffer_printf(out, "%s%d", comma, first);
		if (cpu > first)
			buffer_printf(out, "-%d", cpu);
		comma = ",";
	}
}
