/*
 * A view holds a part of a file, to be read once from start to end. A large part is mapped: the
 * reader then works while its bytes come from memory, where a copy would make it wait for them.
 * If a mapped file shrinks or cannot be read, the program gets SIGBUS.
 */
#pragma once

#include "base/files/file.h"

/* Anything smaller is copied, which costs less than to map it. */
#define VIEW_LEAST_MAPPED ((size_t)128 << 10)
/* This many bytes may be read after the end. */
#define VIEW_SLACK 128

/* A zeroed one is empty. */
struct file_view {
	const uint8_t *data;
	size_t size;
	struct buffer copy;
	void *mapping;
	size_t mapping_size;
};

/* Makes @view show @size bytes at @offset, in place of what it showed. Fails as file_read() does.
 */
int view_move(struct file_view *view, const struct file *file, uint64_t offset, size_t size,
	      struct error *err);
void view_free(struct file_view *view);

/* Call this for each record of about a cache line, since the CPU does not look past a page. */
static inline void view_prefetch(const uint8_t *record)
{
	__builtin_prefetch((const void *)((uintptr_t)record + 2048));
	__builtin_prefetch((const void *)((uintptr_t)record + 2048 + 64));
}
