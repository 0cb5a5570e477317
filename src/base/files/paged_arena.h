/*
 * An arena for many objects of which few are in use at a time. Past its first megabytes, its memory
 * is that of a temporary file. paged_arena_trim() leaves those pages to the kernel, which can write
 * them out, and which brings one back when it is touched. So pointers stay valid.
 */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/array.h"
#include "base/files/file.h"

/* A zeroed one is empty. */
struct paged_arena {
	struct arena plain;
	size_t plain_size; /* taken since the start, or since the file last failed to grow */
	struct file file;  /* It is open if it has a size. */
	ARRAY(char *) chunks;
	size_t left; /* in the last chunk */
};

/* Gives zeroed memory, as arena_alloc() does. @size is at most 1 MiB. It trims as it grows. */
void *paged_arena_alloc(struct paged_arena *arena, size_t size);
/* A walk over all the objects calls this now and then. */
void paged_arena_trim(const struct paged_arena *arena);
void paged_arena_free(struct paged_arena *arena);
