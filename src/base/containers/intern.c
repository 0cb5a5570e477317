#include "base/containers/intern.h"

#include "base/bytes.h"

uint64_t hash_bytes(const uint8_t *bytes, size_t size)
{
	uint64_t hash = size;

	for (; size >= 8; bytes += 8, size -= 8) {
		hash = (hash ^ load_u64(bytes, false)) * UINT64_C(0xff51afd7ed558ccd);
		hash ^= hash >> 29;
	}
	while (size--)
		hash = (hash ^ *bytes++) * UINT64_C(0x100000001b3);
	return hash;
}

static struct interned *find_among(struct interned *entry, const void *bytes, size_t size)
{
	while (entry && (entry->size != size || memcmp(entry->bytes, bytes, size) != 0))
		entry = entry->same_hash;
	return entry;
}

struct interned *intern_find(const struct intern_set *set, const void *bytes, size_t size)
{
	return find_among(map_get(&set->by_hash, hash_bytes(bytes, size)), bytes, size);
}

struct interned *intern(struct intern_set *set, const void *bytes, size_t size)
{
	uint64_t hash = hash_bytes(bytes, size);
	struct interned *first = map_get(&set->by_hash, hash);
	struct interned *entry = find_among(first, bytes, size);

	if (entry)
		return entry;
	entry = arena_alloc(&set->arena, sizeof(*entry) + size + 1);
	map_put(&set->by_hash, hash, entry);
	entry->same_hash = first;
	entry->size = size;
	entry->id = ++set->count;
	memcpy(entry->bytes, bytes, size);
	return entry;
}

void intern_free(struct intern_set *set)
{
	map_free(&set->by_hash);
	arena_free(&set->arena);
	set->count = 0;
}
