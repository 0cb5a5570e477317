/* Adds intervals to totals. Nearly every fact comes here, so the usual case is inline. */
#pragma once

#include "store/totals/totals.h"

/* The rows of a larger table do not stay in the cache. */
#define MOST_CACHED_SLOTS 4096

/* These are for the functions below. The first two take every case. */
void totals_add_any(struct totals *totals, const struct total_key *key, int64_t start,
		    int64_t duration, int64_t self);
void totals_add_any_clipped(struct totals *totals, const struct total_key *key, int64_t start,
			    int64_t duration);
void totals_put_off(struct totals *totals, const struct total_key *key, int64_t start,
		    int64_t duration, int64_t self);

static inline size_t hash_key(const struct total_key *key)
{
	/* Factors of 32 bits fit into their instructions. */
	uint64_t sum = (uint64_t)key->source + (uint64_t)key->task * 0x27d4eb2f +
		       (uint64_t)key->cpu * 0x165667b1 + (uint64_t)key->tag * 0x61c88647;

	return (size_t)(sum * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static inline bool has_key(const struct total *row, const struct total_key *key)
{
	return !((row->key.source ^ key->source) | (row->key.task ^ key->task) |
		 (row->key.cpu ^ key->cpu) | (row->key.tag ^ key->tag));
}

/* A sum that overflows is unknown, like one with an unknown part. */
static inline int64_t add_known(int64_t sum, int64_t part)
{
	return sum == NO_VALUE || part == NO_VALUE || __builtin_add_overflow(sum, part, &sum)
		       ? NO_VALUE
		       : sum;
}

/* As unsigned, NO_VALUE is above every time and duration. */
static inline bool is_below(int64_t a, int64_t b)
{
	return (uint64_t)a < (uint64_t)b;
}

/* Gives the row in the first slot for @hash, which may be of another key, or NULL. */
static inline struct total *first_row(const struct totals *totals, size_t hash)
{
	uint32_t slot = totals->slots[hash & (totals->slot_count - 1)];

	return likely(slot) ? &totals->rows.items[slot - 1] : NULL;
}

/* Counts an interval if @row is its own and it sets no record, as most do. Else gives false. */
static inline bool count_usual(struct total *row, const struct total_key *key, int64_t start,
			       int64_t duration, int64_t self)
{
	/* The last test leaves out sums that are unknown or could overflow. */
	if (unlikely(!row || !has_key(row, key) || duration >= row->max ||
		     is_below(duration, row->min) || is_below(start, row->first) ||
		     (uint64_t)(row->count | row->total | duration) >= (uint64_t)LIMIT_TIME))
		return false;
	row->count++;
	row->total += duration;
	row->self = add_known(row->self, self);
	row->last = MAX(row->last, start + duration);
	return true;
}

/* Only a copy gets an address, so that the usual case keeps the key in registers. */
#define KEY_COPY(key) (&(struct total_key){ (key).source, (key).task, (key).cpu, (key).tag })

/* Takes an interval that lies inside the selection and needs no new row. Else gives false. */
__attribute__((always_inline)) static inline bool add_usual(struct totals *totals,
							    struct total_key key, int64_t start,
							    int64_t duration, int64_t self)
{
	const struct selection *selection = &totals->selection;

	if (unlikely(duration <= 0 || start < selection->from || start + duration > selection->to ||
		     !totals->touched || start < totals->first))
		return false;
	totals->last = MAX(totals->last, start + duration);
	/* Only a CPU that is selected can have a row. */
	if (likely(totals->slot_count - 1 < MOST_CACHED_SLOTS))
		return count_usual(first_row(totals, hash_key(&key)), &key, start, duration, self);
	if (!totals->slots || selection->cpus)
		return false;
	totals_put_off(totals, KEY_COPY(key), start, duration, self);
	return true;
}

/*
 * Counts the interval if it lies wholly inside the selection. If @duration is NO_VALUE, it counts
 * as incomplete at @start. @self may be NO_VALUE.
 */
__attribute__((always_inline)) static inline void totals_add(struct totals *totals,
							     const struct total_key *key,
							     int64_t start, int64_t duration,
							     int64_t self)
{
	if (!add_usual(totals, *key, start, duration, self))
		totals_add_any(totals, KEY_COPY(*key), start, duration, self);
}

/* Counts the part of the interval that lies inside the selection. */
__attribute__((always_inline)) static inline void totals_add_clipped(struct totals *totals,
								     const struct total_key *key,
								     int64_t start,
								     int64_t duration)
{
	if (!add_usual(totals, *key, start, duration, NO_VALUE))
		totals_add_any_clipped(totals, KEY_COPY(*key), start, duration);
}
