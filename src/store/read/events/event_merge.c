#include "store/read/events/event_merge.h"

#include <stdlib.h>
#include <string.h>

#include "store/read/events/event_table.h"
#include "store/seek/relation.h"

/* Comparing this many streams takes less time than a CPU's wrong guesses in a heap. */
#define FEW_STREAMS 16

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

static bool uses_heap(const struct event_merge *merge)
{
	return merge->streams.count > FEW_STREAMS;
}

int event_merge_start(struct event_merge *merge, struct error *err)
{
	for (size_t i = 0; i < merge->streams.count; i++) {
		struct event_stream *stream = merge->streams.items[i];
		int status = start_stream(stream, 0, err);

		if (status < 0)
			return -1;
		if (!status) {
			drop_shelved_statement(stream);
			continue;
		}

		const struct heap_item item = { queue_row(stream), (int64_t)i, stream };

		if (uses_heap(merge))
			heap_push(&merge->waiting, item);
		else
			*array_push(&merge->waiting) = item;
	}
	return 0;
}

static void drop_current(struct event_merge *merge)
{
	struct heap_item *item = &merge->waiting.items[merge->place];

	drop_shelved_statement(merge->current);
	if (uses_heap(merge))
		heap_pop(&merge->waiting);
	else
		memmove(item, item + 1, (--merge->waiting.count - merge->place) * sizeof(*item));
}

static inline size_t find_earliest(merge_heap *waiting, bool is_heap)
{
	int64_t least = waiting->items[0].time;
	size_t place = 0;

	if (is_heap) {
		heap_sink(waiting);
		return 0;
	}
	for (size_t i = 1; i < waiting->count; i++) {
		int64_t time = waiting->items[i].time;

		place = time < least ? i : place;
		least = MIN(time, least);
	}
	return place;
}

int event_merge_next(struct event_merge *merge, struct error *err)
{
	merge_heap *waiting = &merge->waiting;

	if (merge->current) {
		int status = row_scan_next(&merge->current->scan, err);

		if (status < 0)
			return -1;
		if (status)
			waiting->items[merge->place].time = queue_row(merge->current);
		else
			drop_current(merge);
	}
	merge->current = NULL;
	if (!waiting->count)
		return 0;
	merge->place = find_earliest(waiting, uses_heap(merge));
	merge->current = waiting->items[merge->place].source;
	merge->seq = waiting->items[merge->place].time;
	return unlikely(merge->current->parks) ? start_stream(merge->current, merge->seq, err) : 1;
}

void event_merge_free(struct event_merge *merge)
{
	for (size_t i = 0; i < merge->streams.count; i++) {
		row_scan_free(&merge->streams.items[i]->scan);
		free(merge->streams.items[i]->shelved_sql);
		free(merge->streams.items[i]);
	}
	free(merge->streams.items);
	free(merge->waiting.items);
}
