/* Merges runs of rising keys into one, with no branch that depends on a key. Zeroed, it is ready.
 */
#pragma once

#include <stdint.h>

#include "base/containers/array.h"

/* Keys are distinct, and neither 0 nor UINT64_MAX: those two stand before and after each run. */
struct key_runs {
	ARRAY(uint64_t) keys, spare;
	ARRAY(size_t) lengths;
	size_t used, run_count;
};

/* Empties @runs, and makes room for so many keys and runs. */
void key_runs_start(struct key_runs *runs, size_t key_count, size_t run_count);
/*
 * Gives all keys in order. They last until the next start. There must be a run, and the @low_bits
 * of the keys must rise from the first run's first to the last run's last.
 */
const uint64_t *key_runs_merge(struct key_runs *runs, unsigned low_bits);
void key_runs_free(struct key_runs *runs);

/* Write a run's keys here, and then add it. */
static inline uint64_t *key_runs_room(const struct key_runs *runs)
{
	return runs->keys.items + runs->used + 1;
}

static inline void key_runs_add(struct key_runs *runs, size_t length)
{
	runs->keys.items[runs->used] = 0;
	runs->keys.items[runs->used + length + 1] = UINT64_MAX;
	runs->used += length + 2;
	runs->lengths.items[runs->run_count++] = length;
}
