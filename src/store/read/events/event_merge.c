#include "store/read/events/event_merge.h"

#include <stdlib.h>

#include "store/read/events/event_table.h"

struct row_scan *event_merge_add(struct event_merge *merge, void *context, bool parks)
{
	struct event_stream *stream = *array_push(&merge->streams) = allocate(1, sizeof(*stream));

	stream->context = context;
	stream->parks = parks;
	return &stream->scan;
}

/* Gives the common_seq of the row that @stream stands on, which must now wait for its turn. */
static int64_t queue_row(struct event_stream *stream)
{
	if (stream->scan.is_on_page)
		return stream->scan.rowid;

	int64_t seq = column_from_end(stream->scan.rows, SEQ_FROM_END);

	if (stream->parks) {
		sqlite3_reset(stream->scan.rows);
		sqlite3_bind_int64(stream->scan.rows, 1, seq);
	}
	return seq;
}

int event_merge_start(struct event_merge *merge, struct error *err)
{
	for (size_t i = 0; i < merge->streams.count; i++) {
		struct event_stream *stream = merge->streams.items[i];
		int status = row_scan_next(&stream->scan, err);

		if (status < 0)
			return -1;
		if (status)
			heap_push(&merge->heap, (struct heap_item){ .time = queue_row(stream),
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
			merge->heap.items[0].time = queue_row(merge->current);
			heap_sink(&merge->heap);
		} else {
			heap_pop(&merge->heap);
		}
	}
	merge->current = merge->heap.count ? merge->heap.items[0].source : NULL;
	if (merge->current && unlikely(merge->current->parks))
		return row_scan_next(&merge->current->scan, err);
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
