#include "store/read/replay.h"

#include <stdlib.h>

#include "base/heap.h"
#include "store/read/field_text.h"

/* The rows of the counters start and end as those of an ev_ table do, with these in between. */
enum {
	COUNTER_NAME = LEADING_EVENT_COLUMNS,
	COUNTER_VALUE,
	COUNTER_PLACE,
	COUNTER_COMM
};

/* A stream has the rows of one tracepoint, or those of all counters. */
struct stream {
	sqlite3_stmt *rows;
	int columns;
	const char *name; /* It is NULL for the counters. */
	struct field_layout fields;
};

struct replayed_task {
	int64_t pid;
	const char *comm;
};

struct replay {
	sqlite3 *db;
	ARRAY(struct stream *) streams;
	merge_heap heap;
	bool top_was_used;
	struct map tasks;
	sqlite3_stmt *renames;
	int64_t next_rename; /* This is the seq of the row that `renames` stands on. */
	sqlite3_stmt *frames;
	int64_t next_frame; /* A step of `frames` would give this id. */
	struct field_printer printer;
	struct intern_set comms;
	struct arena arena;
};

bool replay_add_needs(struct needs *needs)
{
	static const char *const tables[] = {
		"sample_facts",	  "counter_facts", "task_names",
		"kernel_strings", "stacks",	   "symbols",
	};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		if (!needs_add(needs, tables[i]))
			return false;
	return true;
}

static int set_comm(struct replay *replay, struct replayed_task *task, const char *comm,
		    struct error *err)
{
	const struct interned *copy = comm ? intern(&replay->comms, comm, strlen(comm)) : NULL;

	task->comm = copy ? copy->bytes : NULL;
	return comm && !copy ? error_no_memory(err) : 0;
}

static int read_tasks(struct replay *replay, struct error *err)
{
	/* Until the trace names a task, the first name that it will have is the best guess. */
	sqlite3_stmt *rows =
		sql_prepare(replay->db, err,
			    "SELECT id, pid, coalesce(n.comm, t.comm) FROM tasks AS t LEFT JOIN "
			    "(SELECT task, comm, min(seq) FROM task_names GROUP BY task) AS n ON "
			    "n.task = t.id");
	int status = rows ? 0 : -1;

	while (status == 0 && (status = sql_step(rows, err)) > 0) {
		struct replayed_task *task = arena_alloc(&replay->arena, sizeof(*task));

		if (!task || !map_put(&replay->tasks, (uint64_t)sql_integer(rows, 0), task)) {
			status = error_no_memory(err);
			break;
		}
		task->pid = sql_integer(rows, 1);
		status = set_comm(replay, task, sql_text(rows, 2), err);
	}
	sqlite3_finalize(rows);
	return status;
}

static int step_renames(struct replay *replay, struct error *err)
{
	int status = sql_step(replay->renames, err);

	replay->next_rename = status > 0 ? sql_integer(replay->renames, 0) : NO_VALUE;
	return MIN(status, 0);
}

static int rename_tasks(struct replay *replay, int64_t seq, struct error *err)
{
	while (replay->next_rename != NO_VALUE && replay->next_rename <= seq) {
		struct replayed_task *task =
			map_get(&replay->tasks, (uint64_t)sql_integer(replay->renames, 1));

		if ((task && set_comm(replay, task, sql_text(replay->renames, 2), err) < 0) ||
		    step_renames(replay, err) < 0)
			return -1;
	}
	return 0;
}

static int64_t seq_of(const struct stream *stream)
{
	return sqlite3_column_int64(stream->rows, stream->columns - SEQ_FROM_END);
}

/* Takes over @rows, which may be NULL because preparing it has failed. */
static struct stream *add_stream(struct replay *replay, sqlite3_stmt *rows, struct error *err)
{
	if (!rows)
		return NULL;

	struct stream *stream = arena_alloc(&replay->arena, sizeof(*stream));
	struct stream **slot = stream ? array_push(&replay->streams) : NULL;

	if (!slot) {
		sqlite3_finalize(rows);
		error_format_final(err, "out of memory");
		return NULL;
	}
	*stream = (struct stream){ .rows = rows, .columns = sqlite3_column_count(rows) };
	*slot = stream;

	int status = sql_step(rows, err);

	if (status > 0 &&
	    !heap_push(&replay->heap, (struct heap_item){ .time = seq_of(stream),
							  .rank = (int64_t)replay->streams.count,
							  .source = stream }))
		status = error_no_memory(err);
	return status < 0 ? NULL : stream;
}

static int add_tracepoint(struct replay *replay, sqlite3_stmt *type, struct error *err)
{
	struct stream *stream =
		add_stream(replay,
			   sql_prepare(replay->db, err, "SELECT * FROM \"%w\" ORDER BY common_seq",
				       sql_text(type, 2)),
			   err);

	if (!stream)
		return -1;
	if (!(stream->name = arena_strdup(&replay->arena, sql_text(type, 1))))
		return error_no_memory(err);
	return field_printer_describe(&replay->printer, sql_integer(type, 0), sql_text(type, 3),
				      &stream->fields, err);
}

static int add_streams(struct replay *replay, const char *chosen, struct error *err)
{
	sqlite3_stmt *types = sql_prepare(
		replay->db, err,
		"SELECT id, coalesce(event, ''), table_name, print_format FROM event_types "
		"WHERE is_tracepoint AND count AND id IN \"%w\"",
		chosen);
	int status = types ? 0 : -1;

	while (status == 0 && (status = sql_step(types, err)) > 0)
		status = add_tracepoint(replay, types, err);
	sqlite3_finalize(types);
	if (status < 0)
		return -1;

	/* A tracepoint that leads a group has its own stream, which comes first. */
	sqlite3_stmt *counts = sql_prepare(
		replay->db, err,
		"SELECT s.time_ns, s.cpu, t.tid, coalesce(e.event, ''), c.value, s.place, s.comm, "
		"s.task, 0, 0, s.stack, s.seq FROM selection AS w, sample_facts AS s "
		"CROSS JOIN counter_facts AS c ON c.id BETWEEN first_count AND last_count "
		"CROSS JOIN event_types AS e ON e.id = c.event LEFT JOIN tasks AS t ON t.id = "
		"s.task "
		"WHERE s.time_ns BETWEEN from_ns AND to_ns AND (all_cpus OR s.cpu IN "
		"selected_cpus) "
		"AND iif(c.event = s.event, NOT is_tracepoint, c.value > 0) AND +c.event IN \"%w\" "
		"ORDER BY s.id, c.id",
		chosen);

	return add_stream(replay, counts, err) ? 0 : -1;
}

struct replay *replay_open(struct database *database, const char *chosen, struct error *err)
{
	struct replay *replay = calloc(1, sizeof(*replay));
	sqlite3 *db = database->db;

	if (!replay) {
		error_format_final(err, "out of memory");
		return NULL;
	}
	replay->db = db;
	if (field_printer_start(&replay->printer, database, err) == 0 &&
	    read_tasks(replay, err) == 0 &&
	    (replay->renames =
		     sql_prepare(db, err, "SELECT seq, task, comm FROM task_names ORDER BY seq")) &&
	    step_renames(replay, err) == 0 &&
	    (replay->frames = sql_prepare(db, err,
					  "SELECT stack, address, symbol, offset, module, in_user "
					  "FROM stacks WHERE id >= ? ORDER BY id")) &&
	    add_streams(replay, chosen, err) == 0)
		return replay;
	replay_close(replay);
	return NULL;
}

static int advance_top(struct replay *replay, struct error *err)
{
	struct heap_item *top = &replay->heap.items[0];
	const struct stream *stream = top->source;
	int status = sql_step(stream->rows, err);

	if (status <= 0) {
		heap_pop(&replay->heap);
		return status;
	}
	top->time = seq_of(stream);
	heap_sink(&replay->heap);
	return 0;
}

int replay_next(struct replay *replay, struct replayed_event *event, struct error *err)
{
	if (replay->top_was_used && advance_top(replay, err) < 0)
		return -1;
	replay->top_was_used = replay->heap.count;
	if (!replay->heap.count)
		return 0;
	if (rename_tasks(replay, replay->heap.items[0].time, err) < 0)
		return -1;

	const struct stream *stream = replay->heap.items[0].source;
	sqlite3_stmt *row = stream->rows;
	const struct replayed_task *task = map_get(
		&replay->tasks, (uint64_t)sql_integer(row, stream->columns - TASK_FROM_END));

	*event = (struct replayed_event){
		.time = sqlite3_column_int64(row, EVENT_COLUMN_TIME),
		.cpu = sql_integer(row, EVENT_COLUMN_CPU),
		.tid = sql_integer(row, EVENT_COLUMN_TID),
		.pid = task ? task->pid : NO_VALUE,
		.comm = task ? task->comm : NULL,
		.name = stream->name,
		.is_tracepoint = stream->name,
		.period = NO_VALUE,
		.place = NO_VALUE,
		.stack = sql_integer(row, stream->columns - STACK_FROM_END),
	};
	if (!stream->name) {
		event->name = sql_text(row, COUNTER_NAME);
		event->period = sql_integer(row, COUNTER_VALUE);
		event->place = sql_integer(row, COUNTER_PLACE);
		if (sql_text(row, COUNTER_COMM))
			event->comm = sql_text(row, COUNTER_COMM);
	}
	return 1;
}

int replay_put_fields(struct replay *replay, struct buffer *out, struct error *err)
{
	const struct stream *stream = replay->heap.items[0].source;

	if (stream->name)
		field_printer_put(&replay->printer, &stream->fields, stream->rows, out);
	return buffer_check(out, err);
}

int replay_frame(struct replay *replay, int64_t stack, int64_t depth, struct replayed_frame *frame,
		 struct error *err)
{
	sqlite3_stmt *row = replay->frames;

	if (stack <= 0 || stack >= LIMIT_TIME)
		return 0;
	if (stack + depth != replay->next_frame) {
		sqlite3_reset(row);
		sqlite3_bind_int64(row, 1, stack + depth);
	}

	int status = sql_step(row, err);

	replay->next_frame = status > 0 ? stack + depth + 1 : 0;
	if (status <= 0 || sql_integer(row, 0) != stack)
		return MIN(status, 0);
	*frame = (struct replayed_frame){ (uint64_t)sqlite3_column_int64(row, 1), sql_text(row, 2),
					  sql_integer(row, 3), sql_text(row, 4),
					  sqlite3_column_int(row, 5) };
	return 1;
}

void replay_close(struct replay *replay)
{
	if (!replay)
		return;
	for (size_t i = 0; i < replay->streams.count; i++)
		sqlite3_finalize(replay->streams.items[i]->rows);
	sqlite3_finalize(replay->renames);
	sqlite3_finalize(replay->frames);
	field_printer_free(&replay->printer);
	free(replay->streams.items);
	free(replay->heap.items);
	map_free(&replay->tasks);
	intern_free(&replay->comms);
	arena_free(&replay->arena);
	free(replay);
}
