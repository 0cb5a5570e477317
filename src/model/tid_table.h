/*
 * A table from tids to pointers. The kernel hands out tids in order and keeps them below 2^22, so
 * pages of neighbouring tids are smaller and quicker than a hash map. A zeroed one is empty.
 */
#pragma once

#include <stdlib.h>

#include "base/containers/map.h"
#include "base/files/paged_arena.h"

#define TID_PAGE_SIZE 256
#define KERNEL_TID_LIMIT (1 << 22)

struct tid_table {
	ARRAY(void **) pages; /* NULL where no tid has been set */
	struct map others;    /* the tids that no kernel gives */
};

static inline void *tid_table_get(const struct tid_table *table, int64_t tid)
{
	uint64_t page = (uint64_t)tid / TID_PAGE_SIZE;

	if (unlikely(page >= table->pages.count))
		return map_get(&table->others, (uint64_t)tid);
	return table->pages.items[page] ? table->pages.items[page][(uint64_t)tid % TID_PAGE_SIZE]
					: NULL;
}

/* A @value of NULL removes the tid. New pages come from @arena. */
static inline void tid_table_set(struct tid_table *table, struct paged_arena *arena, int64_t tid,
				 const void *value)
{
	if ((uint64_t)tid >= KERNEL_TID_LIMIT) {
		if (value)
			map_put(&table->others, (uint64_t)tid, (void *)value);
		else
			map_remove(&table->others, (uint64_t)tid);
		return;
	}

	size_t page = (size_t)tid / TID_PAGE_SIZE;

	array_extend_to(&table->pages, page + 1);
	if (!table->pages.items[page])
		table->pages.items[page] = paged_arena_alloc(arena, TID_PAGE_SIZE * sizeof(void *));
	table->pages.items[page][tid % TID_PAGE_SIZE] = (void *)value;
}

static inline void tid_table_free(struct tid_table *table)
{
	free(table->pages.items);
	map_free(&table->others);
}
