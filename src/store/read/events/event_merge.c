#include "store/read/events/event_merge.h"

#include <stdlib.h>

#include "store/read/events/event_table.h"

struct row_scan *event_merge_add(struct event_merge *merge, void *context)
{
	struct event_stream *stream = *array_push(&merge->streams) = allocate(1, sizeof(*stream));

	stream->context = context;
	return &stream->scan;
}

static int64_t place_of(const struct event_stream *stream)
{
	return stream->scan.is_on_page ? stream->scan.rowid
				       : column_from_end(stream->scan.rows, SEQ_FROM_END);
}

int event_merge_start(struct event_merge *merge, struct error *err)
{
	for (size_t i = 0; i < merge->streams.count; i++) {
		struct event_stream *stream = merge->streams.items[i];
		int status = row_scan_next(&stream->scan, err);

		if (status < 0)
			return -1;
		if (status)
			heap_push(&merge->heap, (struct heap_item){ .time = place_of(stream),
								    .rank = (int64_t)i,
								    .source = stream });
	}
	return 0;
}

int event_merge_next(struct event_merge *merge, struct error *err)
{
	if (merge->current) {
		int status = row_scan_next(&merge->current->scan, err);

		if (status < 0)
			return -1;
		if (status) {
			merge->heap.items[0].time = place_of(merge->current);
			heap_sink(&merge->heap);
		} else {
			heap_pop(&merge->heap);
		}
	}
	merge->current = merge->heap.count ? merge->heap.items[0].source : NULL;
	return merge->current != NULL;
}

void event_merge_free(struct event_merge *merge)
{
	for (size_t i = 0; i < merge->streams.count; i++) {
		row_scan_free(&merge->streams.items[i]->scan);
		free(merge->streams.items[i]);
	}
	free(merge->streams.items);
	free(merge->heap.items);
}
