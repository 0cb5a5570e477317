#include "base/files/sorted_runs.h"

#include <stdlib.h>
#include <string.h>

/* The runs share this much memory, until there are so many that each has only the least. */
#define ALL_WINDOWS_SIZE ((size_t)1 << 20)
#define LEAST_WINDOW_RECORDS 16
#define MOST_ADDED_SIZE ((size_t)4 << 20)

struct sorted_run {
	const int64_t *next, *end; /* the records that are in memory */
	int64_t *window;
	uint64_t offset, left; /* the bytes that are still in the file */
};

int sorted_runs_spill(struct sorted_runs *runs, const void *records, size_t count,
		      struct error *err)
{
	uint64_t offset = runs->file.size;
	size_t size = count * runs->width * sizeof(int64_t);

	if (!offset && file_open_temporary(&runs->file, err) < 0)
		return -1;
	if (file_append(&runs->file, records, size, err) < 0) {
		if (!offset)
			file_close(&runs->file);
		return -1;
	}
	*array_push(&runs->heap) = (struct sorted_run){ .offset = offset, .left = size };
	return 0;
}

static int refill(struct sorted_runs *runs, struct sorted_run *run, struct error *err)
{
	size_t size = (size_t)MIN(run->left, runs->window_size);

	if (file_read(&runs->file, run->offset, run->window, size, err) < 0)
		return error_prefix(err, "temporary file");
	run->next = run->window;
	run->end = run->window + size / sizeof(int64_t);
	run->offset += size;
	run->left -= size;
	return 0;
}

static void sink(struct sorted_runs *runs, size_t at)
{
	struct sorted_run *heap = runs->heap.items, moving = heap[at];

	for (size_t child; (child = 2 * at + 1) < runs->heap.count; at = child) {
		if (child + 1 < runs->heap.count)
			child += compare_records(heap[child + 1].next, heap[child].next,
						 runs->key_width) < 0;
		if (compare_records(heap[child].next, moving.next, runs->key_width) >= 0)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

int sorted_runs_merge(struct sorted_runs *runs, const void *records, size_t count,
		      struct error *err)
{
	size_t spilled = runs->heap.count, record_size = runs->width * sizeof(int64_t);
	const int64_t *last = records;

	runs->window_size = record_size * MAX(ALL_WINDOWS_SIZE / record_size / MAX(spilled, 1),
					      LEAST_WINDOW_RECORDS);
	runs->windows = spilled ? allocate(spilled, runs->window_size) : NULL;
	for (size_t i = 0; i < spilled; i++) {
		runs->heap.items[i].window =
			runs->windows + i * runs->window_size / sizeof(int64_t);
		if (refill(runs, &runs->heap.items[i], err) < 0)
			return -1;
	}
	if (count)
		*array_push(&runs->heap) =
			(struct sorted_run){ .next = last, .end = last + count * runs->width };
	for (size_t i = runs->heap.count / 2; i--;)
		sink(runs, i);
	return 0;
}

static int compare_in(const void *left, const void *right, void *runs)
{
	return compare_records(left, right, ((const struct sorted_runs *)runs)->key_width);
}

/* Gives the count of the records. They stay where they are, though `added` is left empty. */
static size_t sort_added(struct sorted_runs *runs)
{
	size_t count = runs->added.count / runs->width;

	if (count)
		qsort_r(runs->added.items, count, runs->width * sizeof(int64_t), compare_in, runs);
	runs->added.count = 0;
	return count;
}

int sorted_runs_add(struct sorted_runs *runs, const void *record, struct error *err)
{
	if (runs->added.count * sizeof(int64_t) >= MOST_ADDED_SIZE &&
	    sorted_runs_spill(runs, runs->added.items, sort_added(runs), err) < 0)
		return -1;
	array_extend_to(&runs->added, runs->added.count + runs->width);
	memcpy(runs->added.items + runs->added.count - runs->width, record,
	       runs->width * sizeof(int64_t));
	return 0;
}

int sorted_runs_finish(struct sorted_runs *runs, struct error *err)
{
	return sorted_runs_merge(runs, runs->added.items, sort_added(runs), err);
}

int sorted_runs_next(struct sorted_runs *runs, const int64_t **record, struct error *err)
{
	struct sorted_run *top = runs->heap.items;

	if (runs->has_given && runs->heap.count) {
		top->next += runs->width;
		if (top->next == top->end && !top->left)
			*top = top[--runs->heap.count];
		else if (top->next == top->end && refill(runs, top, err) < 0)
			return -1;
		if (runs->heap.count > 1)
			sink(runs, 0);
	}
	if (!runs->heap.count)
		return 0;
	runs->has_given = true;
	*record = top->next;
	return 1;
}

void sorted_runs_free(struct sorted_runs *runs)
{
	if (runs->file.size)
		file_close(&runs->file);
	free(runs->added.items);
	free(runs->heap.items);
	free(runs->windows);
	*runs = (struct sorted_runs){ .width = runs->width, .key_width = runs->key_width };
}
