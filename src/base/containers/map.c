#include "base/containers/map.h"

#include <stdlib.h>

static void grow(struct map *map)
{
	struct map larger = { .capacity = MAX(map->capacity * 2, 16), .count = map->count };

	larger.slots = allocate(larger.capacity, sizeof(*larger.slots));
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].value)
			*map_probe(&larger, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = larger;
}

void map_reserve(struct map *map, size_t capacity)
{
	*map = (struct map){ allocate(capacity, sizeof(*map->slots)), capacity, 0 };
}

void map_put(struct map *map, uint64_t key, void *value)
{
	if (map->count >= map->capacity / 2)
		grow(map);

	struct map_slot *slot = map_probe(map, key);

	map->count += !slot->value;
	*slot = (struct map_slot){ key, value };
}

void *map_remove(struct map *map, uint64_t key)
{
	void *value = map_get(map, key);

	if (!value)
		return NULL;

	size_t mask = map->capacity - 1, hole = (size_t)(map_probe(map, key) - map->slots);

	/* Pull back each later entry whose probe sequence passes through the hole. */
	for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
		size_t home = hash_u64(map->slots[at].key) & mask;

		if (((at - home) & mask) >= ((at - hole) & mask)) {
			map->slots[hole] = map->slots[at];
			hole = at;
		}
	}
	map->slots[hole].value = NULL;
	map->count--;
	return value;
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}
