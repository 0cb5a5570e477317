/* Numbers and lists as users type them. Each parser takes the whole text or fails. */
#pragma once

#include <stdbool.h>

#include "base/containers/buffer.h"
#include "base/limits.h"
#include "base/util.h"

/* Decimal, or hexadecimal after 0x; may be negative. */
bool parse_integer(const char *text, int64_t *value);
/* Seconds with up to nine decimals, to exact nanoseconds. */
bool parse_seconds(const char *text, int64_t *ns);
#define DURATION_UNITS "ns, us, ms, s, min and h"
/* A decimal with one of those units, such as 1.5ms. A space may precede it, or it may be spelt out.
 */
bool parse_duration(const char *text, int64_t *ns);
/* The same with only the units' symbols, for a value that may also be meant as text. */
bool parse_plain_duration(const char *text, int64_t *ns);
bool parse_seconds_or_duration(const char *text, int64_t *ns);

struct cpu_list {
	uint8_t bits[LIMIT_CPUS / 8];
	int highest; /* -1 if empty */
};

/* Numbers and ranges, such as 0,2-5. */
bool parse_cpu_list(const char *text, struct cpu_list *list);
/* The same, but it keeps the CPUs that @list has. */
bool parse_more_cpus(const char *text, struct cpu_list *list);
/* Appends the list in that form. */
void cpu_list_print(const struct cpu_list *list, struct buffer *out);

static inline void cpu_list_add(struct cpu_list *list, int cpu)
{
	list->bits[cpu / 8] |= (uint8_t)(1U << (cpu % 8));
	list->highest = MAX(list->highest, cpu);
}

static inline uint32_t cpu_list_count(const struct cpu_list *list)
{
	uint32_t count = 0;

	for (int byte = 0; byte * 8 <= list->highest; byte++)
		count += (uint32_t)__builtin_popcount(list->bits[byte]);
	return count;
}

static inline bool cpu_list_has(const struct cpu_list *list, int cpu)
{
	return cpu >= 0 && cpu <= list->highest && (list->bits[cpu / 8] >> (cpu % 8) & 1);
}
