#include "base/containers/key_runs.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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
	const uint64_t *a_back = a + a_length - 1, *b_back = b + b_length - 1;
	uint64_t *out_back = out + a_length + b_length - 1;

	for (; out <= out_back; out++, out_back--) {
		uint64_t a_key = *a, b_key = *b, a_last = *a_back, b_last = *b_back;
		bool a_is_first = a_key < b_key, b_is_last = a_last < b_last;

		*out = a_is_first ? a_key : b_key;
		*out_back = b_is_last ? b_last : a_last;
		a += a_is_first;
		b += !a_is_first;
		b_back -= b_is_last;
		a_back -= !b_is_last;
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

const uint64_t *key_runs_merge(struct key_runs *runs)
{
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
