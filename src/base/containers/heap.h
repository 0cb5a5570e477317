/* Every merge of sorted event sources uses this min-heap. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/containers/array.h"

/* Ranks from this up are for gaps, which come after all events of their nanosecond. */
#define GAP_RANK (INT64_C(1) << 62)

struct heap_item {
	int64_t time;
	int64_t rank; /* the lower one goes first among equal times */
	void *source;
};

typedef ARRAY(struct heap_item) merge_heap;

static inline bool heap_before(const struct heap_item *a, const struct heap_item *b)
{
	return (a->time < b->time) | ((a->time == b->time) & (a->rank < b->rank));
}

/* Restores the order after items[0] has changed. */
static inline void heap_sink(merge_heap *heap)
{
	struct heap_item *items = heap->items, moving = items[0];
	size_t at = 0, child;

	while ((child = 2 * at + 1) < heap->count) {
		if (child + 1 < heap->count)
			child += heap_before(&items[child + 1], &items[child]);
		if (!heap_before(&items[child], &moving))
			break;
		items[at] = items[child];
		at = child;
	}
	items[at] = moving;
}

static inline void heap_pop(merge_heap *heap)
{
	heap->items[0] = heap->items[--heap->count];
	heap_sink(heap);
}

static inline void heap_push(merge_heap *heap, struct heap_item item)
{
	size_t at = heap->count;

	array_extend_to(heap, at + 1);
	for (; at && heap_before(&item, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = item;
}
