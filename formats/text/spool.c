#include "formats/text/spool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LARGEST_TAIL ((size_t)1 << 20)
#define RELEASE_STEP ((uint64_t)8 << 20)

/* Records are sorted by this. Times are below LIMIT_TIME, so there is a bit to spare. */
static int64_t order_of(const struct spool_header *record)
{
	return 2 * record->time + record->comes_last;
}

static void flush(struct spool *spool)
{
	if ((spool->file.fd >= 0 || file_open_temporary(&spool->file, spool->fault) == 0) &&
	    file_append(&spool->file, spool->tail.data, spool->tail.size, spool->fault) == 0)
		spool->tail.size = 0;
}

struct buffer *spool_add(struct spool *spool, const struct spool_header *header)
{
	int64_t order = order_of(header);

	if (spool->tail.size > LARGEST_TAIL)
		flush(spool);
	if (!spool->sequences.count || order < spool->latest_order)
		*array_push(&spool->sequences) =
			(struct spool_sequence){ order, spool_size(spool), 0 };
	spool->latest_order = order;
	spool->sequences.items[spool->sequences.count - 1].end = spool_size(spool) + header->size;
	return &spool->tail;
}

void spool_patch(struct spool *spool, uint64_t offset, uint64_t word)
{
	if (offset >= spool->file.size)
		memcpy(spool->tail.data + (offset - spool->file.size), &word, sizeof(word));
	else if (pwrite(spool->file.fd, &word, sizeof(word), (off_t)offset) != sizeof(word))
		error_format_errno(spool->fault, "cannot write a temporary file");
}

static int compare_sequences(const void *left, const void *right)
{
	const struct spool_sequence *a = left, *b = right;

	if (a->first_order != b->first_order)
		return a->first_order < b->first_order ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

int spool_finish(struct spool *spool)
{
	if (spool->sequences.count)
		qsort(spool->sequences.items, spool->sequences.count, sizeof(struct spool_sequence),
		      compare_sequences);
	if (spool->file.fd >= 0)
		flush(spool);
	if (error_is_set(spool->fault))
		return -1;
	if (spool->file.fd < 0) {
		spool->bytes = spool->tail.data;
		return 0;
	}
	if (spool->file.size > SIZE_MAX / 2)
		return error_limit(spool->fault, "the text is too large for a 32-bit program");

	void *bytes =
		mmap(NULL, (size_t)spool->file.size, PROT_READ, MAP_SHARED, spool->file.fd, 0);

	if (bytes == MAP_FAILED)
		return error_errno(spool->fault, "cannot map a temporary file");
	spool->bytes = bytes;
	return 0;
}

const void *spool_next(struct spool *spool)
{
	merge_heap *heap = &spool->heap;

	for (; spool->next_sequence < spool->sequences.count; spool->next_sequence++) {
		struct spool_sequence *sequence = &spool->sequences.items[spool->next_sequence];
		struct heap_item item = { .time = sequence->first_order,
					  .rank = (int64_t)sequence->offset,
					  .source = sequence };

		if (heap->count && !heap_before(&item, &heap->items[0]))
			break;
		heap_push(heap, item);
	}
	if (!heap->count)
		return NULL;

	struct spool_sequence *sequence = heap->items[0].source;
	const struct spool_header *record = (const void *)(spool->bytes + sequence->offset);

	sequence->offset += record->size;
	if (sequence->offset == sequence->end) {
		heap_pop(heap);
	} else {
		heap->items[0].time = order_of((const void *)(spool->bytes + sequence->offset));
		heap_sink(heap);
	}
	spool->bytes_out += record->size;
	/* Pages that have been read would otherwise stay resident. */
	if (spool->file.fd >= 0 && spool->bytes_out - spool->bytes_released > RELEASE_STEP) {
		madvise((void *)spool->bytes, (size_t)spool->file.size, MADV_DONTNEED);
		spool->bytes_released = spool->bytes_out;
	}
	return record;
}

void spool_free(struct spool *spool)
{
	if (spool->file.fd >= 0 && spool->bytes)
		munmap((void *)spool->bytes, (size_t)spool->file.size);
	file_close(&spool->file);
	buffer_free(&spool->tail);
	free(spool->sequences.items);
	free(spool->heap.items);
}
