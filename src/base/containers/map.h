/* A hash map from 64-bit keys to non-NULL pointers. Zeroed, it is empty. */
#pragma once

#include <stdbool.h>

#include "base/util.h"

struct map_slot {
	uint64_t key;
	void *value; /* NULL in a free slot */
};

struct map {
	struct map_slot *slots;
	size_t capacity; /* a power of two, or 0 */
	size_t count;
};

static inline size_t hash_u64(uint64_t key)
{
	return (size_t)(((key ^ (key >> 32)) * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

static inline struct map_slot *map_probe(const struct map *map, uint64_t key)
{
	size_t mask = map->capacity - 1, at = hash_u64(key) & mask;

	while (map->slots[at].value && map->slots[at].key != key)
		at = (at + 1) & mask;
	return &map->slots[at];
}

static inline void *map_get(const struct map *map, uint64_t key)
{
	return map->capacity ? map_probe(map, key)->value : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is the name of a new variable. */
#define FOR_EACH_ENTRY(each, map)                                                                  \
	for (const struct map_slot *each = map_entry_from(map, 0); each;                           \
	     each = map_entry_from(map, (size_t)(each - (map)->slots) + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Gives the first slot in use at or after @at, or NULL. */
static inline const struct map_slot *map_entry_from(const struct map *map, size_t at)
{
	for (; at < map->capacity; at++)
		if (map->slots[at].value)
			return &map->slots[at];
	return NULL;
}

/* Gives a new map @capacity slots, a power of two. A sparse map is quicker to search. */
void map_reserve(struct map *map, size_t capacity);
/* Sets the value of @key, in place of any that it has. */
void map_put(struct map *map, uint64_t key, void *value);
/* Gives the value that was removed, or NULL. */
void *map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);
