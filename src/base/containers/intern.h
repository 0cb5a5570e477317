/* The set keeps one copy of each distinct byte string, numbered from 1. A zeroed one is empty. */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/map.h"

struct interned {
	struct interned *same_hash;
	void *data; /* the caller's, NULL at first */
	size_t size;
	uint32_t id;
	_Alignas(8) char bytes[]; /* followed by a NUL */
};

struct intern_set {
	struct map by_hash;
	struct arena arena;
	uint32_t count;
};

uint64_t hash_bytes(const uint8_t *bytes, size_t size);
/* Finds the entry for @bytes, or adds one. */
struct interned *intern(struct intern_set *set, const void *bytes, size_t size);
/* Finds the entry, or gives NULL. */
struct interned *intern_find(const struct intern_set *set, const void *bytes, size_t size);
void intern_free(struct intern_set *set);
