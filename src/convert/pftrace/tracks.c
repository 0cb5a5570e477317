/*
 * Draws slices and counters on tracks. The slices of a Perfetto track must nest, so a track of ours
 * has as many lanes as it takes, and the viewer stacks lanes of one name. Rows come by track, start
 * and falling end. A slice goes on the first lane if it follows or nests in what is open there, and
 * else on a further lane that is free:
 *
 *   rows         A 10-50, B 20-30, C 40-70, D 45-60, E 80-90
 *   first lane   A with B inside, then E
 *   further      C; D
 *
 * On their first lane, irqs, softirqs and work items are written as the kernel's own events, so
 * that Perfetto gives them its usual tracks.
 */
#include <stdlib.h>

#include "base/containers/heap.h"
#include "base/util.h"
#include "convert/pftrace/writers.h"

enum {
	DESCRIPTOR_UUID = 1,
	DESCRIPTOR_NAME = 2,
	DESCRIPTOR_THREAD = 4,
	DESCRIPTOR_PARENT = 5,
	DESCRIPTOR_COUNTER = 8,
	DESCRIBED_PID = 1,
	DESCRIBED_TID = 2,

	TRACK_EVENT_ANNOTATION = 4,
	TRACK_EVENT_TYPE = 9,
	TRACK_EVENT_TRACK = 11,
	TRACK_EVENT_CATEGORY = 22,
	TRACK_EVENT_NAME = 23,
	TRACK_EVENT_VALUE = 30,

	ANNOTATION_INTEGER = 4,
	ANNOTATION_TEXT = 6,
	ANNOTATION_NAME = 10,
};

enum track_event_type {
	TYPE_BEGIN = 1,
	TYPE_END,
	TYPE_INSTANT,
	TYPE_COUNTER,
};

/* Tracks are numbered from 1, and a thread's own track is this plus its row in `tasks`. */
#define FIRST_THREAD_TRACK (INT64_C(1) << 40)

/* All rows start with these. The columns after the last are a slice's arguments, by their names. */
enum track_column {
	COLUMN_TRACK = 1, /* its name; NULL for a thread's own track */
	COLUMN_TASK,	  /* the thread to which it belongs, or NULL */
	COLUMN_TID,
	COLUMN_PID,
	COLUMN_START,
	COLUMN_END, /* NULL for an instant. A counter has its value here, and no more columns. */
	COLUMN_CATEGORY,
	COLUMN_NAME,
	COLUMN_MAY_NEST,
	COLUMN_FIRST_ARGUMENT,
	/* Kernel work has these as its first arguments. */
	COLUMN_CPU = COLUMN_FIRST_ARGUMENT,
	COLUMN_NUMBER,
	COLUMN_HANDLED,
};

struct open_slice {
	int64_t end;
	int64_t cpu, tid, number, handled; /* for the kernel's event that ends it */
};

/* How Perfetto expects one class of kernel work. */
struct native_work {
	enum ftrace_event entry, exit;
};

struct drawn_track {
	struct pftrace *trace;
	const struct native_work *native; /* or NULL */
	bool is_counter;
	struct buffer name;
	int64_t task, first_lane;
	ARRAY(struct open_slice) open; /* on the first lane, outermost first */
	merge_heap lanes;	       /* The time is when it is free, and the rank its number. */
};

static void describe_thread(struct packets *packets, sqlite3_stmt *row)
{
	struct buffer *out =
		packet_begin(packets, PACKET_TRACK_DESCRIPTOR, sql_integer(row, COLUMN_START));

	proto_integer(out, DESCRIPTOR_UUID, FIRST_THREAD_TRACK + sql_integer(row, COLUMN_TASK));

	size_t thread = proto_begin(out, DESCRIPTOR_THREAD);

	proto_integer(out, DESCRIBED_PID, sql_integer(row, COLUMN_PID));
	proto_integer(out, DESCRIBED_TID, sql_integer(row, COLUMN_TID));
	proto_end(out, thread);
	packet_end(packets);
}

static int64_t add_lane(struct drawn_track *track, sqlite3_stmt *row)
{
	struct packets *packets = &track->trace->packets;

	if (track->task != NO_VALUE)
		describe_thread(packets, row);
	if (!track->name.size && !track->first_lane && !track->native)
		return FIRST_THREAD_TRACK + track->task;

	struct buffer *out =
		packet_begin(packets, PACKET_TRACK_DESCRIPTOR, sql_integer(row, COLUMN_START));

	proto_integer(out, DESCRIPTOR_UUID, ++track->trace->track_count);
	proto_text(out, DESCRIPTOR_NAME,
		   sql_text(row, COLUMN_TRACK) ?: sql_text(row, COLUMN_CATEGORY));
	if (track->task != NO_VALUE)
		proto_integer(out, DESCRIPTOR_PARENT, FIRST_THREAD_TRACK + track->task);
	if (track->is_counter)
		proto_bytes(out, DESCRIPTOR_COUNTER, "", 0);
	packet_end(packets);
	return track->trace->track_count;
}

static struct buffer *begin_track_event(struct packets *packets, enum track_event_type type,
					int64_t lane, int64_t time)
{
	struct buffer *out = packet_begin(packets, PACKET_TRACK_EVENT, time);

	proto_integer(out, TRACK_EVENT_TYPE, type);
	proto_integer(out, TRACK_EVENT_TRACK, lane);
	return out;
}

static void put_start(struct packets *packets, int64_t lane, sqlite3_stmt *row)
{
	struct buffer *out = begin_track_event(
		packets, sql_integer(row, COLUMN_END) == NO_VALUE ? TYPE_INSTANT : TYPE_BEGIN, lane,
		sql_integer(row, COLUMN_START));

	proto_text(out, TRACK_EVENT_CATEGORY, sql_text(row, COLUMN_CATEGORY));
	proto_text(out, TRACK_EVENT_NAME, sql_text(row, COLUMN_NAME));
	for (int i = COLUMN_FIRST_ARGUMENT; i < sqlite3_column_count(row); i++) {
		int type = sqlite3_column_type(row, i);

		if (type == SQLITE_NULL)
			continue;

		size_t annotation = proto_begin(out, TRACK_EVENT_ANNOTATION);

		proto_text(out, ANNOTATION_NAME, sqlite3_column_name(row, i));
		if (type == SQLITE_INTEGER)
			proto_integer(out, ANNOTATION_INTEGER, sqlite3_column_int64(row, i));
		else
			proto_text(out, ANNOTATION_TEXT, sql_text(row, i));
		proto_end(out, annotation);
	}
	packet_end(packets);
}

static void put_end(struct packets *packets, int64_t lane, int64_t time)
{
	begin_track_event(packets, TYPE_END, lane, time);
	packet_end(packets);
}

static void put_entry(struct drawn_track *track, struct open_slice *run, sqlite3_stmt *row)
{
	struct packets *packets = &track->trace->packets;
	enum ftrace_event event = track->native->entry;
	const char *name = sql_text(row, COLUMN_NAME);
	int64_t function = event == FTRACE_WORK_START ? ftrace_symbol(packets, name) : NO_VALUE;

	run->cpu = sql_integer(row, COLUMN_CPU);
	run->tid = sql_integer(row, COLUMN_TID);
	run->number = sql_integer(row, COLUMN_NUMBER);
	run->handled = sql_integer(row, COLUMN_HANDLED);

	struct buffer *out =
		ftrace_begin(packets, event, run->cpu, sql_integer(row, COLUMN_START), run->tid);

	proto_integer(out, 1, run->number);
	proto_integer(out, 2, function);
	proto_text(out, 2, event == FTRACE_IRQ_ENTRY ? name : NULL);
	ftrace_end(packets);
}

static void put_exit(struct drawn_track *track, const struct open_slice *run)
{
	struct packets *packets = &track->trace->packets;
	struct buffer *out =
		ftrace_begin(packets, track->native->exit, run->cpu, run->end, run->tid);

	proto_integer(out, 1, run->number);
	proto_integer(out, 2, run->handled);
	ftrace_end(packets);
}

static void close_slices(struct drawn_track *track, int64_t until)
{
	for (; track->open.count; track->open.count--) {
		const struct open_slice *slice = &track->open.items[track->open.count - 1];

		if (slice->end > until)
			break;
		if (track->native)
			put_exit(track, slice);
		else
			put_end(&track->trace->packets, track->first_lane, slice->end);
	}
}

static void choose_track(struct drawn_track *track, sqlite3_stmt *row)
{
	const char *name = sql_text(row, COLUMN_TRACK) ?: "";
	int64_t task = sql_integer(row, COLUMN_TASK);

	if (task == track->task && !strcmp(name, buffer_text(&track->name)))
		return;
	close_slices(track, INT64_MAX);
	track->task = task;
	track->first_lane = 0;
	track->name.size = track->lanes.count = 0;
	buffer_put_text(&track->name, name);
}

static void put_on_first_lane(struct drawn_track *track, sqlite3_stmt *row)
{
	struct open_slice slice = { .end = sql_integer(row, COLUMN_END) };

	if (track->native) {
		put_entry(track, &slice, row);
	} else {
		track->first_lane = track->first_lane ?: add_lane(track, row);
		put_start(&track->trace->packets, track->first_lane, row);
	}
	if (slice.end != NO_VALUE)
		*array_push(&track->open) = slice;
}

static void put_on_further_lane(struct drawn_track *track, sqlite3_stmt *row)
{
	struct heap_item lane = { .time = sql_integer(row, COLUMN_END) };

	if (track->lanes.count && track->lanes.items[0].time <= sql_integer(row, COLUMN_START)) {
		lane.rank = track->lanes.items[0].rank;
		heap_pop(&track->lanes);
	} else {
		lane.rank = add_lane(track, row);
	}
	heap_push(&track->lanes, lane);
	put_start(&track->trace->packets, lane.rank, row);
	put_end(&track->trace->packets, lane.rank, lane.time);
}

static void put_slice(struct drawn_track *track, sqlite3_stmt *row)
{
	int64_t end = sql_integer(row, COLUMN_END);

	close_slices(track, sql_integer(row, COLUMN_START));
	if (!track->open.count || end == NO_VALUE ||
	    (sqlite3_column_int(row, COLUMN_MAY_NEST) &&
	     end <= track->open.items[track->open.count - 1].end))
		put_on_first_lane(track, row);
	else
		put_on_further_lane(track, row);
}

static void put_counter_value(struct drawn_track *track, sqlite3_stmt *row)
{
	struct packets *packets = &track->trace->packets;

	track->first_lane = track->first_lane ?: add_lane(track, row);
	proto_integer(begin_track_event(packets, TYPE_COUNTER, track->first_lane,
					sql_integer(row, COLUMN_START)),
		      TRACK_EVENT_VALUE, sql_integer(row, COLUMN_END));
	packet_end(packets);
}

static int write_tracks(struct drawn_track track, sqlite3_stmt *rows, struct error *err)
{
	int status;

	do {
		choose_track(&track, rows);
		(track.is_counter ? put_counter_value : put_slice)(&track, rows);
	} while ((status = pftrace_step(track.trace, rows, err)) > 0);
	close_slices(&track, INT64_MAX);
	buffer_free(&track.name);
	free(track.open.items);
	free(track.lanes.items);
	return status;
}

int pftrace_write_slices(struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	return write_tracks((struct drawn_track){ .trace = trace }, rows, err);
}

int pftrace_write_irqs(struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	static const struct native_work events = { FTRACE_IRQ_ENTRY, FTRACE_IRQ_EXIT };

	return write_tracks((struct drawn_track){ .trace = trace, .native = &events }, rows, err);
}

int pftrace_write_softirqs(struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	static const struct native_work events = { FTRACE_SOFTIRQ_ENTRY, FTRACE_SOFTIRQ_EXIT };

	return write_tracks((struct drawn_track){ .trace = trace, .native = &events }, rows, err);
}

int pftrace_write_work(struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	static const struct native_work events = { FTRACE_WORK_START, FTRACE_WORK_END };

	return write_tracks((struct drawn_track){ .trace = trace, .native = &events }, rows, err);
}

int pftrace_write_counters(struct pftrace *trace, sqlite3_stmt *rows, struct error *err)
{
	return write_tracks((struct drawn_track){ .trace = trace, .is_counter = true }, rows, err);
}
