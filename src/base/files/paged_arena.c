#include "base/files/paged_arena.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#define PLAIN_SIZE ((size_t)16 << 20)
#define CHUNK_SIZE ((size_t)8 << 20)

void paged_arena_trim(const struct paged_arena *arena)
{
	for (size_t i = 0; i < arena->chunks.count; i++)
		madvise(arena->chunks.items[i], CHUNK_SIZE, MADV_DONTNEED);
}

static bool add_chunk(struct paged_arena *arena)
{
	struct file *file = &arena->file;
	off_t offset = (off_t)file->size;
	struct error ignored;

	if (!offset && file_open_temporary(file, &ignored) < 0)
		return false;

	/* Unless the room is reserved, a full disk would end the program with SIGBUS. */
	void *chunk = posix_fallocate(file->fd, offset, CHUNK_SIZE)
			      ? MAP_FAILED
			      : mmap(NULL, CHUNK_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd,
				     offset);

	if (chunk == MAP_FAILED) {
		if (!offset)
			file_close(file);
		return false;
	}
	paged_arena_trim(arena);
	*array_push(&arena->chunks) = chunk;
	file->size += CHUNK_SIZE;
	arena->left = CHUNK_SIZE;
	return true;
}

void *paged_arena_alloc(struct paged_arena *arena, size_t size)
{
	size = align_size(size);
	/* Allocation must not fail, so plain memory serves for as long as the file cannot grow. */
	if (size > arena->left && arena->plain_size >= PLAIN_SIZE && !add_chunk(arena))
		arena->plain_size = 0;
	if (size > arena->left) {
		arena->plain_size += size;
		return arena_alloc(&arena->plain, size);
	}
	arena->left -= size;
	return arena->chunks.items[arena->chunks.count - 1] + CHUNK_SIZE - arena->left - size;
}

void paged_arena_free(struct paged_arena *arena)
{
	for (size_t i = 0; i < arena->chunks.count; i++)
		munmap(arena->chunks.items[i], CHUNK_SIZE);
	if (arena->file.size)
		file_close(&arena->file);
	free(arena->chunks.items);
	arena_free(&arena->plain);
	*arena = (struct paged_arena){ 0 };
}
