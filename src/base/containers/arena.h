/* An arena gives out memory that is freed all at once. A zeroed one is empty. */
#pragma once

#include "base/util.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
};

/* Gives zeroed memory that is aligned for integers and pointers. */
void *arena_alloc(struct arena *arena, size_t size);
/* Copies @size bytes, and puts a NUL after them. */
char *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_free(struct arena *arena);
