#include "base/containers/key_runs.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

#define DIGIT_BITS 10
#define DIGITS ((size_t)1 << DIGIT_BITS)

void key_runs_start(struct key_runs *runs, size_t key_count, size_t run_count)
{
	array_extend_to(&runs->keys, key_count + 2 * run_count);
	array_extend_to(&runs->spare, key_count + 2 * run_count);
	array_extend_to(&runs->lengths, run_count);
	runs->used = runs->run_count = 0;
}

/*
 * Each step waits for the comparison before it, so this works from both ends at once. The keys
 * around a run stand in for a check of its bounds.
 */
static void merge_two(const uint64_t *a, size_t a_length, const uint64_t *b, size_t b_length,
		      uint64_t *out)
{
	const ptrdiff_t total = (ptrdiff_t)(a_length + b_length);
	/* Of the keys before out[front], and of those before out[back], so many are from @a. */
	ptrdiff_t a_front = 0, a_back = (ptrdiff_t)a_length;

	for (ptrdiff_t front = 0, back = total; front < back; front++, back--) {
		uint64_t a_key = a[a_front], b_key = b[front - a_front];
		uint64_t a_last = a[a_back - 1], b_last = b[back - a_back - 1];

		out[front] = MIN(a_key, b_key);
		out[back - 1] = MAX(a_last, b_last);
		a_front += a_key < b_key;
		a_back -= b_last < a_last;
	}
}

/* Halves the number of runs. */
static void merge_pairs(struct key_runs *runs)
{
	__typeof__(runs->keys) from = runs->keys;
	const uint64_t *run = from.items + 1;
	size_t count = runs->run_count;

	runs->keys = runs->spare;
	runs->spare = from;
	runs->used = runs->run_count = 0;
	for (size_t i = 0; i < count; i += 2) {
		size_t first = runs->lengths.items[i];
		size_t second = i + 1 < count ? runs->lengths.items[i + 1] : 0;

		if (i + 1 < count) {
			merge_two(run, first, run + first + 2, second, key_runs_room(runs));
			run += first + second + 4;
		} else {
			memcpy(key_runs_room(runs), run, first * sizeof(*run));
		}
		key_runs_add(runs, first + second);
	}
}

/* Makes one run of all keys, in the order of one digit, and otherwise in the order that they had.
 */
static void sort_by_digit(struct key_runs *runs, unsigned shift)
{
	__typeof__(runs->keys) from = runs->keys;
	uint64_t *to = runs->spare.items + 1;
	size_t places[DIGITS] = { 0 }, count = 0;
	const uint64_t *key = from.items + 1;

	for (size_t run = 0; run < runs->run_count; run++, key += 2)
		for (const uint64_t *end = key + runs->lengths.items[run]; key < end; key++)
			places[(*key >> shift) % DIGITS]++;
	for (size_t digit = 0; digit < DIGITS; digit++) {
		count += places[digit];
		places[digit] = count - places[digit];
	}
	key = from.items + 1;
	for (size_t run = 0; run < runs->run_count; run++, key += 2)
		for (const uint64_t *end = key + runs->lengths.items[run]; key < end; key++)
			to[places[(*key >> shift) % DIGITS]++] = *key;
	runs->keys = runs->spare;
	runs->spare = from;
	runs->used = runs->run_count = 0;
	key_runs_add(runs, count);
}

/* Gives how many digits the largest key has above its @low_bits, and at least one. */
static unsigned count_digits(const struct key_runs *runs, unsigned low_bits)
{
	uint64_t bits = 0;

	for (size_t run = 0, end = 0; run < runs->run_count; run++) {
		end += runs->lengths.items[run] + 2;
		bits |= runs->keys.items[end - 2];
	}
	return (unsigned)(log2_bucket((int64_t)(bits >> low_bits | 1)) + DIGIT_BITS - 1) /
	       DIGIT_BITS;
}

const uint64_t *key_runs_merge(struct key_runs *runs, unsigned low_bits)
{
	unsigned digits = count_digits(runs, low_bits);

	/* To sort by one digit costs as much as to halve the number of runs twice. */
	if (runs->used > 2 * DIGITS && runs->run_count > (size_t)1 << 2 * digits)
		for (unsigned digit = 0; digit < digits; digit++)
			sort_by_digit(runs, low_bits + digit * DIGIT_BITS);
	while (runs->run_count > 1)
		merge_pairs(runs);
	return runs->keys.items + 1;
}

void key_runs_free(struct key_runs *runs)
{
	free(runs->keys.items);
	free(runs->spare.items);
	free(runs->lengths.items);
}
