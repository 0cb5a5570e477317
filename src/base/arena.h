/* Memory that is freed all at once. Zeroed, an arena is empty. */
#pragma once

#include "base/util.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
};

/* Zeroed, and aligned for integers and pointers. */
void *arena_alloc(struct arena *arena, size_t size);
/* A copy of @size bytes with a NUL after it. */
char *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_free(struct arena *arena);
