#include "store/totals/intervals.h"

#include <stdlib.h>
#include <string.h>

#define KEY_COLUMNS (sizeof(struct total_key) / sizeof(int64_t))
/* Up to this many rows stay in memory, whatever their tasks. */
#define FEW_ROWS 16384

/* A second try at a slot costs a wrong guess by the CPU, so a small table is kept sparse. */
#define FEWEST_SLOTS 4096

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

static inline int64_t least_known(int64_t a, int64_t b)
{
	return is_below(a, b) ? a : b;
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

void totals_put_off(struct totals *totals, const struct total_key *key, int64_t start,
		    int64_t duration, int64_t self)
{
	struct pending_interval *pending = &totals->pending[totals->pending_count++];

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

void totals_add_any(struct totals *totals, const struct total_key *key, int64_t start,
		    int64_t duration, int64_t self)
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

void totals_add_any_clipped(struct totals *totals, const struct total_key *key, int64_t start,
			    int64_t duration)
{
	const struct selection *selection = &totals->selection;
	int64_t from = MAX(start, selection->from), to = MIN(start + duration, selection->to);

	/* The next window of a series starts a nanosecond after this one ends. */
	if (unlikely(selection->series) && to < MIN(start + duration, selection->series->to))
		to++;
	if (offer(totals, key, start, start + duration) && to > from)
		count_one(totals, key, from, to, to - from, NO_VALUE);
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
