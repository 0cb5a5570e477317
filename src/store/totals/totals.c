#include "store/totals/totals.h"

#include <stdlib.h>
#include <string.h>

#define KEY_COLUMNS (sizeof(struct total_key) / sizeof(int64_t))
/* Up to this many rows stay in memory, whatever their tasks. */
#define FEW_ROWS 16384

/* A second try at a slot costs a wrong guess by the CPU, so a small table is kept sparse. */
#define FEWEST_SLOTS 4096
/* The rows of a larger table do not stay in the cache. */
#define MOST_CACHED_SLOTS 16384

static inline size_t hash_key(const struct total_key *key)
{
	return (size_t)(((uint64_t)key->source * UINT64_C(0x9e3779b97f4a7c15) +
			 (uint64_t)key->task * UINT64_C(0xc2b2ae3d27d4eb4f) +
			 (uint64_t)key->cpu * UINT64_C(0x165667b19e3779f9) +
			 (uint64_t)key->tag * UINT64_C(0x27d4eb2f165667c5)) >>
			32);
}

static inline bool has_key(const struct total *row, const struct total_key *key)
{
	return !((row->key.source ^ key->source) | (row->key.task ^ key->task) |
		 (row->key.cpu ^ key->cpu) | (row->key.tag ^ key->tag));
}

static inline uint32_t *probe(const struct totals *totals, const struct total_key *key)
{
	for (size_t at = hash_key(key);; at++) {
		uint32_t *slot = &totals->slots[at & (totals->slot_count - 1)];

		if (!*slot || has_key(&totals->rows.items[*slot - 1], key))
			return slot;
	}
}

static void grow_slots(struct totals *totals)
{
	free(totals->slots);
	totals->slot_count = MAX(totals->slot_count * 2, FEWEST_SLOTS);
	totals->slots = allocate(totals->slot_count, sizeof(*totals->slots));
	for (size_t i = 0; i < totals->rows.count; i++)
		*probe(totals, &totals->rows.items[i].key) = (uint32_t)i + 1;
}

static int compare_keys(const void *left, const void *right)
{
	return compare_records(left, right, KEY_COLUMNS);
}

static void sort_rows(struct totals *totals)
{
	if (totals->rows.count)
		qsort(totals->rows.items, totals->rows.count, sizeof(struct total), compare_keys);
	totals->spilled.width = TOTAL_COLUMNS;
	totals->spilled.key_width = KEY_COLUMNS;
}

static void forget_rows(struct totals *totals)
{
	if (totals->slots)
		memset(totals->slots, 0, totals->slot_count * sizeof(*totals->slots));
	totals->rows.count = 0;
	map_free(&totals->late_tasks);
}

static void spill(struct totals *totals)
{
	struct error cause;

	sort_rows(totals);
	if (!totals->spill_error && sorted_runs_spill(&totals->spilled, totals->rows.items,
						      totals->rows.count, &cause) < 0) {
		totals->spill_error = allocate(1, sizeof(cause));
		*totals->spill_error = cause;
	}
	forget_rows(totals);
}

static __attribute__((noinline)) struct total *add_row(struct totals *totals,
						       const struct total_key *key)
{
	if (totals_are_crowded(totals))
		spill(totals);
	if (totals->rows.count >= FEW_ROWS)
		map_put(&totals->late_tasks, (uint64_t)key->task, totals);
	if (totals->rows.count * 4 >= totals->slot_count)
		grow_slots(totals);

	struct total *row = array_push(&totals->rows);

	*probe(totals, key) = (uint32_t)totals->rows.count;
	row->key = *key;
	row->min = row->max = row->max_start = row->first = row->last = NO_VALUE;
	return row;
}

static inline struct total *find_row(struct totals *totals, const struct total_key *key)
{
	uint32_t slot = likely(totals->slots) ? *probe(totals, key) : 0;

	return likely(slot) ? &totals->rows.items[slot - 1] : add_row(totals, key);
}

/* Notes the moments that the interval touches, and tells whether any is selected. */
static inline bool offer(struct totals *totals, const struct total_key *key, int64_t start,
			 int64_t end)
{
	totals->first = totals->touched ? MIN(totals->first, start) : start;
	totals->last = totals->touched ? MAX(totals->last, end) : end;
	totals->touched = true;
	return end >= totals->selection.from && start <= totals->selection.to &&
	       selection_has_cpu(&totals->selection, key->cpu);
}

/* A sum that overflows is unknown, like one with an unknown part. */
static inline int64_t add_known(int64_t sum, int64_t part)
{
	return sum == NO_VALUE || part == NO_VALUE || __builtin_add_overflow(sum, part, &sum)
		       ? NO_VALUE
		       : sum;
}

static inline int64_t least_known(int64_t a, int64_t b)
{
	/* As unsigned, NO_VALUE is above every time and duration. */
	return (int64_t)MIN((uint64_t)a, (uint64_t)b);
}

static inline void merge(struct total *row, const struct total *sums)
{
	row->count = add_known(row->count, sums->count);
	row->total = add_known(row->total, sums->total);
	row->self = add_known(row->self, sums->self);
	row->min = least_known(row->min, sums->min);
	row->first = least_known(row->first, sums->first);
	row->last = MAX(row->last, sums->last);
	if (unlikely(sums->max >= row->max)) {
		row->max_start = sums->max > row->max
					 ? sums->max_start
					 : least_known(row->max_start, sums->max_start);
		row->max = sums->max;
	}
}

static inline void count_one(struct totals *totals, const struct total_key *key, int64_t start,
			     int64_t end, int64_t amount, int64_t self)
{
	const struct total one = { .count = 1,
				   .total = amount,
				   .self = self,
				   .min = amount,
				   .max = amount,
				   .max_start = start,
				   .first = start,
				   .last = end };

	merge(find_row(totals, key), &one);
}

static inline bool is_counted(const struct selection *selection, int64_t start, int64_t end)
{
	return (start >= selection->from ||
		(selection->series && start >= selection->series->from)) &&
	       end <= selection->to;
}

/* Gives the row in the first slot for @hash, which may be of another key, or NULL. */
static inline struct total *first_row(const struct totals *totals, size_t hash)
{
	uint32_t slot = totals->slots[hash & (totals->slot_count - 1)];

	return likely(slot) ? &totals->rows.items[slot - 1] : NULL;
}

/* Does count_one() for most intervals, whose row is @row and needs no care. Else gives false. */
static inline bool count_usual(struct total *row, const struct total_key *key, int64_t start,
			       int64_t duration, int64_t self)
{
	/* The last test leaves out sums that are unknown or could overflow. */
	if (unlikely(!row || !has_key(row, key) || duration >= row->max ||
		     (uint64_t)(row->count | row->total | duration) >= (uint64_t)LIMIT_TIME))
		return false;
	row->count++;
	row->total += duration;
	row->self = add_known(row->self, self);
	row->min = least_known(row->min, duration);
	row->first = least_known(row->first, start);
	row->last = MAX(row->last, start + duration);
	return true;
}

/* Looks up all rows before it changes any, so that the waits for memory overlap. */
__attribute__((noinline)) static void count_pending(struct totals *totals)
{
	const struct pending_interval *pending = totals->pending;
	struct total *rows[MOST_PENDING_INTERVALS];
	size_t count = totals->pending_count, unusual = 0;

	for (size_t i = 0; i < count; i++) {
		rows[i] = first_row(totals, pending[i].hash);
		__builtin_prefetch(rows[i]);
		__builtin_prefetch((const void *)((uintptr_t)rows[i] + 48));
		__builtin_prefetch(
			(const void *)((uintptr_t)rows[i] + offsetof(struct total, last)));
	}
	for (size_t i = 0; i < count; i++)
		if (unlikely(!count_usual(rows[i], &pending[i].key, pending[i].start,
					  pending[i].duration, pending[i].self)))
			totals->pending[unusual++] = pending[i];
	/* These come last, since a new row may move the others. */
	for (size_t i = 0; i < unusual; i++)
		count_one(totals, &pending[i].key, pending[i].start,
			  pending[i].start + pending[i].duration, pending[i].duration,
			  pending[i].self);
	totals->pending_count = 0;
}

__attribute__((noinline)) static void put_off(struct totals *totals, const struct total_key *key,
					      int64_t start, int64_t duration, int64_t self)
{
	struct pending_interval *pending = &totals->pending[totals->pending_count++];

	/* A copy of the whole key would stall the CPU, since its members were just stored. */
	*pending = (struct pending_interval){
		{ key->source, key->task, key->cpu, key->tag },
		hash_key(key),
		start,
		duration,
		self,
	};
	__builtin_prefetch(&totals->slots[pending->hash & (totals->slot_count - 1)]);
	if (totals->pending_count == MOST_PENDING_INTERVALS)
		count_pending(totals);
}

/* Takes an interval that lies inside the selection and needs no new row, as most do. Else gives
 * false. */
__attribute__((always_inline)) static inline bool add_usual(struct totals *totals,
							    const struct total_key *key,
							    int64_t start, int64_t duration,
							    int64_t self)
{
	const struct selection *selection = &totals->selection;

	if (unlikely(duration <= 0 || start < selection->from || start + duration > selection->to ||
		     selection->cpus || !totals->touched || !totals->slots))
		return false;
	totals->first = MIN(totals->first, start);
	totals->last = MAX(totals->last, start + duration);
	if (likely(totals->slot_count <= MOST_CACHED_SLOTS))
		return count_usual(first_row(totals, hash_key(key)), key, start, duration, self);
	put_off(totals, key, start, duration, self);
	return true;
}

__attribute__((noinline)) static void add_any(struct totals *totals, const struct total_key *key,
					      int64_t start, int64_t duration, int64_t self)
{
	int64_t end = duration == NO_VALUE ? start : start + duration;

	if (!offer(totals, key, start, end))
		return;
	if (unlikely(duration == NO_VALUE))
		find_row(totals, key)->incomplete++;
	else if (likely(is_counted(&totals->selection, start, end)))
		count_one(totals, key, start, end, duration, self);
	else if (!totals->selection.series)
		find_row(totals, key)->crossed++;
}

void totals_add(struct totals *totals, const struct total_key *key, int64_t start, int64_t duration,
		int64_t self)
{
	if (!add_usual(totals, key, start, duration, self))
		add_any(totals, key, start, duration, self);
}

void totals_take_back(struct totals *totals, const struct total_key *key, int64_t start,
		      int64_t duration, int64_t amount)
{
	if (!offer(totals, key, start, start + duration) ||
	    !is_counted(&totals->selection, start, start + duration))
		return;

	struct total *row = find_row(totals, key);

	/* A sum that has overflowed stays unknown. */
	if (row->total != NO_VALUE)
		row->total -= amount;
}

__attribute__((noinline)) static void
add_any_clipped(struct totals *totals, const struct total_key *key, int64_t start, int64_t duration)
{
	const struct selection *selection = &totals->selection;
	int64_t from = MAX(start, selection->from), to = MIN(start + duration, selection->to);

	/* The next window of a series starts a nanosecond after this one ends. */
	if (unlikely(selection->series) && to < MIN(start + duration, selection->series->to))
		to++;
	if (offer(totals, key, start, start + duration) && to > from)
		count_one(totals, key, from, to, to - from, NO_VALUE);
}

void totals_add_clipped(struct totals *totals, const struct total_key *key, int64_t start,
			int64_t duration)
{
	if (!add_usual(totals, key, start, duration, NO_VALUE))
		add_any_clipped(totals, key, start, duration);
}

void totals_add_point(struct totals *totals, const struct total_key *key, int64_t time,
		      int64_t amount)
{
	if (offer(totals, key, time, time))
		count_one(totals, key, time, time, amount, NO_VALUE);
}

void totals_merge(struct totals *totals, const struct total *sums)
{
	if (!selection_has_cpu(&totals->selection, sums->key.cpu))
		return;

	struct total *row = find_row(totals, &sums->key);

	merge(row, sums);
	row->incomplete = add_known(row->incomplete, sums->incomplete);
}

int totals_next(struct totals *totals, struct total *row, struct error *err)
{
	struct sorted_runs *runs = &totals->spilled;
	int status;

	count_pending(totals);
	if (totals->spill_error) {
		*err = *totals->spill_error;
		return -1;
	}
	if (!totals->is_read) {
		totals->is_read = true;
		sort_rows(totals);
		if (sorted_runs_merge(runs, totals->rows.items, totals->rows.count, err) < 0 ||
		    sorted_runs_next(runs, &totals->ahead, err) < 0)
			return -1;
	}
	if (!totals->ahead)
		return 0;
	*row = *(const struct total *)totals->ahead;
	while ((status = sorted_runs_next(runs, &totals->ahead, err)) > 0 &&
	       !compare_keys(totals->ahead, row)) {
		const struct total *more = (const struct total *)totals->ahead;

		merge(row, more);
		row->incomplete = add_known(row->incomplete, more->incomplete);
		row->crossed += more->crossed;
	}
	if (status <= 0)
		totals->ahead = NULL;
	return status < 0 ? -1 : 1;
}

void totals_clear(struct totals *totals)
{
	forget_rows(totals);
	sorted_runs_free(&totals->spilled);
	totals->pending_count = 0;
	totals->touched = totals->is_read = false;
	totals->ahead = NULL;
}

void totals_free(struct totals *totals)
{
	free(totals->rows.items);
	free(totals->slots);
	free(totals->spill_error);
	map_free(&totals->late_tasks);
	sorted_runs_free(&totals->spilled);
}
