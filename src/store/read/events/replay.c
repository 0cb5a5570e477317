#include "store/read/events/replay.h"

#include <stdlib.h>

#include "base/limits.h"
#include "store/read/events/event_merge.h"
#include "store/read/events/event_table.h"
#include "store/read/events/field_text.h"
#include "store/seek/relation.h"

/* Reading a table's pages takes memory, so only the largest tables are read that way. */
#define MOST_PAGED_TABLES 256

/* The rows of the counters start and end as those of an ev_ table do, with these in between. */
enum {
	COUNTER_NAME = LEADING_EVENT_COLUMNS,
	COUNTER_VALUE,
	COUNTER_PLACE,
	COUNTER_COMM
};

/* The context of a tracepoint's stream. One more stream, with no context, has all the counters. */
struct tracepoint {
	const char *name;
	struct field_layout fields;
};

struct replayed_task {
	int64_t pid;
	const char *comm;
};

struct replay {
	sqlite3 *db;
	struct event_merge merge;
	struct map tasks;
	sqlite3_stmt *renames;
	int64_t next_rename; /* the seq of the row that `renames` stands on */
	sqlite3_stmt *frames;
	int64_t next_frame; /* A step of `frames` would give this id. */
	struct field_printer printer;
	struct intern_set comms;
	struct arena arena;
};

void replay_add_needs(struct needs *needs)
{
	static const char *const tables[] = {
		"sample_facts",	  "counter_facts", "task_names",
		"kernel_strings", "stacks",	   "symbols",
	};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		needs_add(needs, tables[i]);
}

static const char *keep_comm(struct replay *replay, const char *comm)
{
	return comm ? intern(&replay->comms, comm, strlen(comm))->bytes : NULL;
}

static int read_tasks(struct replay *replay, struct error *err)
{
	/* Until the trace names a task, the first name that it will have is the best guess. */
	SCOPED_STATEMENT *rows =
		sql_prepare(replay->db, err,
			    "SELECT id, pid, coalesce(n.comm, t.comm) FROM tasks AS t LEFT JOIN "
			    "(SELECT task, comm, min(seq) FROM task_names GROUP BY task) AS n "
			    "ON n.task = t.id");
	int status;

	while ((status = sql_step(rows, err)) > 0) {
		struct replayed_task *task = arena_alloc(&replay->arena, sizeof(*task));

		*task = (struct replayed_task){ sql_integer(rows, 1),
						keep_comm(replay, sql_text(rows, 2)) };
		map_put(&replay->tasks, (uint64_t)sql_integer(rows, 0), task);
	}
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

		if (task)
			task->comm = keep_comm(replay, sql_text(replay->renames, 2));
		if (step_renames(replay, err) < 0)
			return -1;
	}
	return 0;
}

/* @type is a row of the query in add_tracepoints(). A TEMP object of the table's name may seek. */
static int scan_events(struct row_scan *scan, sqlite3 *db, sqlite3_stmt *type, bool parks,
		       struct error *err)
{
	const char *table = sql_text(type, 2);
	bool is_large = sqlite3_column_int(type, 4), wants_all = sqlite3_column_int(type, 5);

	if (!parks && is_large && wants_all)
		return row_scan_table(scan, db, table, err);
	row_scan_query(
		scan, sql_prepare(db, err, "SELECT * FROM %s\"%w\" WHERE %s%s ORDER BY common_seq",
				  parks ? "main." : "", table, parks ? "common_seq >= ?1 AND " : "",
				  wants_all ? "1" : sql_text(type, 8)));
	return scan->rows ? 0 : -1;
}

static int add_tracepoints(struct replay *replay, const char *chosen, struct error *err)
{
	SCOPED_STATEMENT *types = sql_prepare(
		replay->db, err,
		"SELECT id, coalesce(event, ''), table_name, print_format, "
		"count >= (SELECT total(count) FROM event_types) / %d, "
		"(SELECT from_ns <= 0 AND to_ns = %lld AND all_cpus FROM selection), "
		"count, (SELECT count(*) FROM \"%w\"), " EVENT_CONDITION_NOW " FROM event_types "
		"WHERE is_tracepoint AND count AND id IN \"%w\" ORDER BY id",
		MOST_PAGED_TABLES, (long long)INT64_MAX, chosen, chosen);
	int status;

	while ((status = sql_step(types, err)) > 0) {
		struct tracepoint *tracepoint = arena_alloc(&replay->arena, sizeof(*tracepoint));
		bool parks = is_worth_parking(sql_integer(types, 6), (size_t)sql_integer(types, 7));
		struct row_scan *scan = event_merge_add(&replay->merge, tracepoint, parks);

		tracepoint->name = arena_strdup(&replay->arena, sql_text(types, 1));
		if (scan_events(scan, replay->db, types, parks, err) < 0)
			return -1;
		tracepoint->fields = field_printer_describe(&replay->printer, sql_integer(types, 0),
							    sql_text(types, 3));
		if (scan->column_count <
		    LEADING_EVENT_COLUMNS + (int)tracepoint->fields.count + TASK_FROM_END)
			return error_set(err, "the table %s lacks columns", sql_text(types, 2));
		event_merge_shelve(&replay->merge);
	}
	return status;
}

/* A tracepoint that leads a group has its own stream, which must have been added before. */
static int start_with_counters(struct replay *replay, const char *chosen, struct error *err)
{
	sqlite3_stmt *counts = sql_prepare(
		replay->db, err,
		"SELECT s.time_ns, s.cpu, t.tid, coalesce(e.event, ''), c.value, s.place, s.comm, "
		"s.task, 0, 0, s.stack, s.seq FROM selection AS w, sample_facts AS s "
		"CROSS JOIN counter_facts AS c ON c.id BETWEEN first_count AND last_count "
		"CROSS JOIN event_types AS e ON e.id = c.event "
		"LEFT JOIN tasks AS t ON t.id = s.task WHERE s.time_ns BETWEEN from_ns AND to_ns "
		"AND (all_cpus OR s.cpu IN selected_cpus) "
		"AND iif(c.event = s.event, NOT is_tracepoint, c.value > 0) AND +c.event IN \"%w\" "
		"ORDER BY s.id, c.id",
		chosen);

	row_scan_query(event_merge_add(&replay->merge, NULL, false), counts);
	return event_merge_start(&replay->merge, err);
}

struct replay *replay_open(struct database *database, const char *chosen, struct error *err)
{
	struct replay *replay = allocate(1, sizeof(*replay));
	sqlite3 *db = replay->db = database->db;

	replay->renames =
		sql_prepare(db, err, "SELECT seq, task, comm FROM task_names ORDER BY seq");
	replay->frames = sql_prepare(db, err,
				     "SELECT stack, address, symbol, offset, module, in_user "
				     "FROM stacks WHERE id >= ? ORDER BY id");
	if (replay->frames && step_renames(replay, err) == 0 && read_tasks(replay, err) == 0 &&
	    field_printer_start(&replay->printer, db, &database->symbols, err) == 0 &&
	    add_tracepoints(replay, chosen, err) == 0 &&
	    start_with_counters(replay, chosen, err) == 0)
		return replay;
	replay_close(replay);
	return NULL;
}

int replay_next(struct replay *replay, struct replayed_event *event, struct error *err)
{
	int status = event_merge_next(&replay->merge, err);

	if (status <= 0)
		return status;
	if (rename_tasks(replay, replay->merge.seq, err) < 0)
		return -1;

	const struct tracepoint *tracepoint = replay->merge.current->context;
	struct row_scan *scan = &replay->merge.current->scan;
	const struct print_value *row = row_scan_values(scan), *end = row + scan->column_count;
	const struct replayed_task *task =
		map_get(&replay->tasks, (uint64_t)end[-TASK_FROM_END].integer);

	*event = (struct replayed_event){
		.time = row[EVENT_COLUMN_TIME].is_present ? row[EVENT_COLUMN_TIME].integer : 0,
		.cpu = row[EVENT_COLUMN_CPU].integer,
		.tid = row[EVENT_COLUMN_TID].integer,
		.pid = task ? task->pid : NO_VALUE,
		.comm = task ? task->comm : NULL,
		.name = tracepoint ? tracepoint->name : sql_text(scan->rows, COUNTER_NAME),
		.is_tracepoint = tracepoint,
		.period = tracepoint ? NO_VALUE : row[COUNTER_VALUE].integer,
		.place = tracepoint ? NO_VALUE : row[COUNTER_PLACE].integer,
		.stack = end[-STACK_FROM_END].integer,
	};
	if (!tracepoint && row[COUNTER_COMM].is_present)
		event->comm = sql_text(scan->rows, COUNTER_COMM);
	return 1;
}

struct buffer *replay_fields(struct replay *replay)
{
	const struct event_stream *stream = replay->merge.current;
	const struct tracepoint *tracepoint = stream->context;

	return tracepoint ? field_printer_text(&replay->printer, &tracepoint->fields,
					       stream->scan.values + LEADING_EVENT_COLUMNS)
			  : NULL;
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
	event_merge_free(&replay->merge);
	sqlite3_finalize(replay->renames);
	sqlite3_finalize(replay->frames);
	field_printer_free(&replay->printer);
	map_free(&replay->tasks);
	intern_free(&replay->comms);
	arena_free(&replay->arena);
	free(replay);
}
