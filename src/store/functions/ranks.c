#include "store/functions/ranks.h"

#include <stdlib.h>
#include <string.h>

/* These take 2 MiB, and as much again while they are sorted. */
#define MOST_HELD ((size_t)1 << 17)
#define DIGIT_BITS 8
#define DIGITS (1U << DIGIT_BITS)

static inline size_t digit_of(const struct grouped_value *item, bool of_group, unsigned shift)
{
	return (size_t)((of_group ? item->group : item->value) >> shift) % DIGITS;
}

/* Items with the same digit keep their order. */
static void sort_by_digit(struct grouped_value *to, const struct grouped_value *from, size_t count,
			  bool of_group, unsigned shift)
{
	size_t starts[DIGITS + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		starts[digit_of(&from[i], of_group, shift) + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		starts[digit] += starts[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[digit_of(&from[i], of_group, shift)]++] = from[i];
}

/* Durations and groups have few digits, so a radix sort is several times quicker than qsort(). */
static void sort_held(struct ranks *ranks)
{
	size_t count = ranks->held.count;
	SCOPED(scoped_free) struct grouped_value *spare = allocate(count, sizeof(*spare));
	struct grouped_value *from = ranks->held.items, *to = spare, bits = { 0 };

	for (size_t i = 0; i < count; i++) {
		bits.group |= from[i].group;
		bits.value |= from[i].value;
	}
	for (int of_group = 0; of_group <= 1; of_group++) {
		for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
			struct grouped_value *sorted = to;

			if (!digit_of(&bits, of_group, shift))
				continue;
			sort_by_digit(sorted, from, count, of_group, shift);
			to = from;
			from = sorted;
		}
	}
	if (from == spare)
		memcpy(ranks->held.items, spare, count * sizeof(*spare));
	ranks->runs.width = ranks->runs.key_width = sizeof(*spare) / sizeof(int64_t);
}

int ranks_add(struct ranks *ranks, struct grouped_value added, struct error *err)
{
	if (unlikely(ranks->held.count == MOST_HELD)) {
		sort_held(ranks);
		ranks->held.count = 0;
		if (sorted_runs_spill(&ranks->runs, ranks->held.items, MOST_HELD, err) < 0)
			return -1;
	}
	*array_push(&ranks->held) = added;
	return 0;
}

int ranks_find(struct ranks *ranks, uint64_t place, int64_t *value, struct error *err)
{
	if (!ranks->read) {
		sort_held(ranks);
		if (sorted_runs_merge(&ranks->runs, ranks->held.items, ranks->held.count, err) < 0)
			return -1;
	}
	for (const int64_t *record; ranks->read <= place; ranks->read++) {
		if (sorted_runs_next(&ranks->runs, &record, err) <= 0)
			return -1;
		ranks->latest = ((const struct grouped_value *)record)->value;
	}
	*value = ranks->latest;
	return 0;
}

void ranks_free(struct ranks *ranks)
{
	free(ranks->held.items);
	sorted_runs_free(&ranks->runs);
}
