#include "formats/text/spool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LARGEST_TAIL ((size_t)1 << 20)
/* Windows shrink as more sequences are merged at once. */
#define WINDOWS_TOTAL ((size_t)4 << 20)
#define WINDOW_LARGEST ((size_t)64 << 10)
#define WINDOW_SMALLEST ((size_t)512)
#define LOOKUP_WINDOW ((size_t)4 << 10)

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
			(struct spool_sequence){ order, spool_size(spool), 0, NULL };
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
	return error_is_set(spool->fault) ? -1 : 0;
}

/* Gives @size bytes at @offset. If it must move @window, it reads @wanted bytes or more. */
static const void *bytes_at(const struct spool *spool, struct spool_window *window, uint64_t offset,
			    size_t size, size_t wanted, struct error *err)
{
	if (offset < window->offset || offset + size > window->offset + window->bytes.size) {
		window->offset = offset;
		if (file_read_block(&spool->file, offset,
				    MAX(size, size_within(spool->file.size - offset, wanted)),
				    &window->bytes, err) < 0) {
			error_format_prefix(err, "a temporary file");
			return NULL;
		}
	}
	return window->bytes.data + (offset - window->offset);
}

static const struct spool_header *record_at(const struct spool *spool, struct spool_window *window,
					    uint64_t offset, size_t wanted, struct error *err)
{
	if (spool->file.fd < 0)
		return (const void *)(spool->tail.data + offset);

	const struct spool_header *header =
		bytes_at(spool, window, offset, sizeof(*header), wanted, err);

	return header ? bytes_at(spool, window, offset, header->size, wanted, err) : NULL;
}

const void *spool_look_up(struct spool *spool, uint64_t offset, struct error *err)
{
	return record_at(spool, &spool->for_lookups, offset, LOOKUP_WINDOW, err);
}

static const struct spool_header *
first_record(const struct spool *spool, const struct spool_sequence *sequence, struct error *err)
{
	size_t share = MIN(MAX(WINDOWS_TOTAL / spool->heap.count, WINDOW_SMALLEST), WINDOW_LARGEST);

	return record_at(spool, sequence->window, sequence->offset,
			 size_within(sequence->end - sequence->offset, share), err);
}

static void close_sequence(struct spool_sequence *sequence)
{
	buffer_free(&sequence->window->bytes);
	free(sequence->window);
}

static int advance_top(struct spool *spool, struct error *err)
{
	struct spool_sequence *sequence = spool->heap.items[0].source;

	if (sequence->offset == sequence->end) {
		close_sequence(sequence);
		heap_pop(&spool->heap);
		return 0;
	}

	const struct spool_header *record = first_record(spool, sequence, err);

	if (!record)
		return -1;
	spool->heap.items[0].time = order_of(record);
	heap_sink(&spool->heap);
	return 0;
}

int spool_next(struct spool *spool, const void **record, struct error *err)
{
	merge_heap *heap = &spool->heap;

	if (spool->top_is_out && advance_top(spool, err) < 0)
		return -1;
	for (; spool->next_sequence < spool->sequences.count; spool->next_sequence++) {
		struct spool_sequence *sequence = &spool->sequences.items[spool->next_sequence];
		struct heap_item item = { .time = sequence->first_order,
					  .rank = (int64_t)sequence->offset,
					  .source = sequence };

		if (heap->count && !heap_before(&item, &heap->items[0]))
			break;
		sequence->window = allocate(1, sizeof(*sequence->window));
		heap_push(heap, item);
	}
	spool->top_is_out = heap->count;
	if (!heap->count)
		return 0;

	struct spool_sequence *sequence = heap->items[0].source;
	const struct spool_header *first = *record = first_record(spool, sequence, err);

	if (!first)
		return -1;
	sequence->offset += first->size;
	spool->bytes_out += first->size;
	return 1;
}

void spool_free(struct spool *spool)
{
	for (size_t i = 0; i < spool->heap.count; i++)
		close_sequence(spool->heap.items[i].source);
	file_close(&spool->file);
	buffer_free(&spool->tail);
	buffer_free(&spool->for_lookups.bytes);
	free(spool->sequences.items);
	free(spool->heap.items);
}
