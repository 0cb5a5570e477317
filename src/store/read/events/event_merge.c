#include "store/read/events/event_merge.h"

#include <stdlib.h>
#include <string.h>

#include "store/read/events/event_table.h"
#include "store/seek/relation.h"

struct row_scan *event_merge_add(struct event_merge *merge, void *context, bool parks)
{
	struct event_stream *stream = *array_push(&merge->streams) = allocate(1, sizeof(*stream));

	stream->context = context;
	stream->parks = parks;
	return &stream->scan;
}

static void drop_shelved_statement(struct event_stream *stream)
{
	if (!stream->shelved_sql)
		return;
	row_scan_free(&stream->scan);
	stream->scan = (struct row_scan){ 0 };
}

void event_merge_shelve(struct event_merge *merge)
{
	struct event_stream *stream = merge->streams.items[merge->streams.count - 1];

	if (!stream->parks || merge->streams.count <= MOST_KEPT_STATEMENTS)
		return;
	stream->shelved_sql = allocated(strdup(sqlite3_sql(stream->scan.rows)));
	stream->db = sqlite3_db_handle(stream->scan.rows);
	drop_shelved_statement(stream);
}

/* Reads the first row of @stream, which starts at @seq if it parks. */
static int start_stream(struct event_stream *stream, int64_t seq, struct error *err)
{
	if (stream->shelved_sql)
		row_scan_query(&stream->scan,
			       sql_prepare(stream->db, err, "%s", stream->shelved_sql));
	if (!stream->scan.rows)
		return -1;
	if (stream->parks)
		sqlite3_bind_int64(stream->scan.rows, 1, seq);
	return row_scan_next(&stream->scan, err);
}

/* Gives the common_seq of the row that @stream stands on, which must now wait for its turn. */
static int64_t queue_row(struct event_stream *stream)
{
	if (stream->scan.is_on_page)
		return stream->scan.rowid;

	int64_t seq = column_from_end(stream->scan.rows, SEQ_FROM_END);

	if (stream->parks) {
		sqlite3_reset(stream->scan.rows);
		drop_shelved_statement(stream);
	}
	return seq;
}

int event_merge_start(struct event_merge *merge, struct error *err)
{
	for (size_t i = 0; i < merge->streams.count; i++) {
		struct event_stream *stream = merge->streams.items[i];
		int status = start_stream(stream, 0, err);

		if (status < 0)
			return -1;
		if (status)
			heap_push(&merge->heap, (struct heap_item){ .time = queue_row(stream),
								    .rank = (int64_t)i,
								    .source = stream });
		else
			drop_shelved_statement(stream);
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
			drop_shelved_statement(merge->current);
			heap_pop(&merge->heap);
		}
	}
	merge->current = merge->heap.count ? merge->heap.items[0].source : NULL;
	if (merge->current && unlikely(merge->current->parks))
		return start_stream(merge->current, merge->heap.items[0].time, err);
	return merge->current != NULL;
}

void event_merge_free(struct event_merge *merge)
{
	for (size_t i = 0; i < merge->streams.count; i++) {
		row_scan_free(&merge->streams.items[i]->scan);
		free(merge->streams.items[i]->shelved_sql);
		free(merge->streams.items[i]);
	}
	free(merge->streams.items);
	free(merge->heap.items);
}
