#include "formats/perf/read_deferred.h"

#include <stdlib.h>
#include <unistd.h>

#define BATCH_SIZE ((size_t)64 << 10)

struct chain_place {
	uint64_t cookie;
	uint64_t offset; /* of the frames; 0 marks a free slot */
	uint32_t tid, file;
	uint64_t size;
};

struct deferred_chains {
	struct file list;  /* the places, in file order */
	struct file table; /* the same, hashed into twice as many slots */
	struct buffer block;
};

static int write_batch(struct deferred_chains *chains, struct error *err)
{
	size_t size = chains->block.size;

	chains->block.size = 0;
	return file_append(&chains->list, chains->block.data, size, err);
}

int deferred_chains_add(struct perf_file *perf, const struct perf_record *record, uint32_t file,
			uint64_t offset, struct error *err)
{
	if (!perf->trace->options.stacks || !record->attr)
		return 0;

	const struct perf_attr *attr = record->attr;
	struct cursor body = perf_record_body(perf, record, offset);
	struct cursor cur = cursor_slice(&body, body.size - attr->trailer_size);
	struct chain_place place = { .cookie = cursor_u64(&cur), .file = file };
	uint64_t count = cursor_u64(&cur);

	place.offset = cursor_offset(&cur);
	place.size = count * 8;
	if (!cursor_array(&cur, count, 8)) {
		cursor_check(&cur, "deferred call chain", err);
		return trace_damage(perf->trace, err);
	}
	if (attr->tid_back)
		place.tid = load_u32(record->bytes + record->size - attr->tid_back + 4, perf->swap);
	if (!perf->deferred) {
		perf->deferred = allocate(1, sizeof(*perf->deferred));
		perf->deferred->table.fd = -1;
		if (file_open_temporary(&perf->deferred->list, err) < 0)
			return -1;
	}
	buffer_put(&perf->deferred->block, &place, sizeof(place));
	return perf->deferred->block.size < BATCH_SIZE ? 0 : write_batch(perf->deferred, err);
}

/* Reads the slot that holds this tid and cookie, or else the free one where they belong. */
static int probe(const struct file *table, uint32_t tid, uint64_t cookie, struct chain_place *slot,
		 uint64_t *offset, struct error *err)
{
	*offset = hash_u64(cookie + hash_u64(tid)) % (table->size / sizeof(*slot)) * sizeof(*slot);
	for (;; *offset = (*offset + sizeof(*slot)) % table->size) {
		if (file_read(table, *offset, slot, sizeof(*slot), err) < 0)
			return -1;
		if (!slot->offset || (slot->tid == tid && slot->cookie == cookie))
			return 0;
	}
}

static int insert(const struct file *table, const struct chain_place *place, struct error *err)
{
	struct chain_place slot;
	uint64_t offset;

	if (probe(table, place->tid, place->cookie, &slot, &offset, err) < 0)
		return -1;
	/* Each event that asked gets its own record, and they may differ in depth. */
	if (place->size > slot.size &&
	    pwrite(table->fd, place, sizeof(*place), (off_t)offset) != sizeof(*place))
		return error_errno(err, "cannot write a temporary file in %s", temporary_folder());
	return 0;
}

int deferred_chains_finish(struct perf_file *perf, struct error *err)
{
	struct deferred_chains *chains = perf->deferred;

	if (!chains)
		return 0;
	if (write_batch(chains, err) < 0 || file_open_temporary(&chains->table, err) < 0)
		return -1;
	chains->table.size = 2 * chains->list.size;
	if (ftruncate(chains->table.fd, (off_t)chains->table.size) < 0)
		return error_errno(err, "cannot write a temporary file in %s", temporary_folder());
	for (uint64_t at = 0; at < chains->list.size; at += chains->block.size) {
		if (file_read_block(&chains->list, at, MIN(BATCH_SIZE, chains->list.size - at),
				    &chains->block, err) < 0)
			return -1;

		const struct chain_place *places = (const void *)chains->block.data;

		for (size_t i = 0; i < chains->block.size / sizeof(*places); i++)
			if (insert(&chains->table, &places[i], err) < 0)
				return -1;
	}
	file_close(&chains->list);
	return 0;
}

int deferred_chains_find(struct perf_file *perf, uint32_t tid, uint64_t cookie,
			 struct cursor *frames, struct error *err)
{
	struct deferred_chains *chains = perf->deferred;
	struct chain_place place;
	uint64_t unused;

	*frames = (struct cursor){ 0 };
	if (!chains)
		return 0;
	if (probe(&chains->table, tid, cookie, &place, &unused, err) < 0 ||
	    file_read_block(&perf->files.items[place.file], place.offset, place.size,
			    &chains->block, err) < 0)
		return -1;
	*frames = cursor_over(chains->block.data, chains->block.size, place.offset, perf->swap);
	return 0;
}

void deferred_chains_free(struct deferred_chains *chains)
{
	if (!chains)
		return;
	file_close(&chains->list);
	file_close(&chains->table);
	buffer_free(&chains->block);
	free(chains);
}
