#include "store/read/stored_events.h"

#include <stdlib.h>

#include "formats/reader.h"
#include "model/model.h"
#include "store/read/field_text.h"

/* A payload starts with the kernel's flags, in this many bytes. */
#define FLAGS_SIZE 8
#define LOCATION_SIZE 4
#define LONGEST_PAYLOAD 0xffff

static int64_t column_from_end(sqlite3_stmt *row, int back)
{
	return sql_integer(row, sqlite3_column_count(row) - back);
}

static int32_t number_or_unknown(sqlite3_stmt *row, int column)
{
	int64_t number = sql_integer(row, column);

	return number < 0 || number > INT32_MAX ? -1 : (int32_t)number;
}

static const char *copy_text(struct trace *trace, sqlite3_stmt *row, int column)
{
	return sql_text(row, column) ? arena_strdup(&trace->arena, sql_text(row, column)) : NULL;
}

static int read_info(struct stored_events *events, struct error *err)
{
	struct trace *trace = events->trace;
	sqlite3_stmt *meta =
		sql_prepare(events->db, err, "SELECT %s, %s, %s, %s, %s IS 'big'",
			    SQL_META("kernel"), SQL_META("arch"), SQL_META("long_size"),
			    SQL_META("cpu_count"), SQL_META("byte_order"));
	int status = meta ? sql_step(meta, err) : -1;

	if (status > 0) {
		trace->info.kernel = copy_text(trace, meta, 0);
		trace->info.arch = copy_text(trace, meta, 1);
		trace->info.long_size = trace->type_table.long_size =
			sqlite3_column_int(meta, 2) == 4 ? 4 : 8;
		trace->info.cpu_count = (uint32_t)MIN(MAX(sql_integer(meta, 3), 0), LIMIT_CPUS);
		trace->info.big_endian = sqlite3_column_int(meta, 4);
		trace->type_table.swap = trace->info.big_endian != HOST_BIG_ENDIAN;
	}
	sqlite3_finalize(meta);
	return MIN(status, 0);
}

/* A field that points to a kernel string was stored as its text, so both ways are needed. */
static int read_strings(struct stored_events *events, struct error *err)
{
	sqlite3_stmt *rows =
		sql_prepare(events->db, err,
			    "SELECT address, text FROM main.kernel_strings WHERE text NOT NULL");
	int status = rows ? 1 : -1;

	while (status > 0 && (status = sql_step(rows, err)) > 0) {
		const char *text = sql_text(rows, 1);
		struct interned *string = intern(&events->strings, text, strlen(text));
		int64_t *address = arena_alloc(&events->trace->arena, sizeof(*address));

		if (string && address &&
		    map_put(&events->trace->kernel_strings, (uint64_t)sql_integer(rows, 0),
			    string->bytes))
			*(int64_t *)(string->data = address) = sql_integer(rows, 0);
		else
			status = error_no_memory(err);
	}
	sqlite3_finalize(rows);
	return status;
}

/* An integer keeps its size. Texts and arrays follow the rest, where a location points to them. */
static void lay_out(struct event_type *type, struct field *fields, uint32_t count, bool swap)
{
	uint32_t offset = FLAGS_SIZE;

	for (struct field *field = fields; field < fields + count; field++) {
		if (field->kind != FIELD_INTEGER)
			field->size = LOCATION_SIZE;
		else if (field->size != 1 && field->size != 2 && field->size != 4)
			field->size = 8;
		if (field->kind != FIELD_INTEGER && field->place != FIELD_MESSAGE)
			field->place = FIELD_DATA_LOC;
		field->offset = offset;
		field->swap = swap;
		offset += field->size;
	}
	fields[count] = (struct field){
		.name = "common_flags", .c_type = "long long", .size = FLAGS_SIZE, .is_common = true
	};
	type->fields = fields;
	type->field_count = count + 1;
	type->common_flags = &fields[count];
	type->parsed = type->recorded = true;
}

static int open_table(struct stored_events *events, struct event_type *type, const char *name,
		      struct error *err)
{
	sqlite3_stmt *rows =
		sql_prepare(events->db, err, "SELECT * FROM main.\"%w\" ORDER BY common_seq", name);

	if (!(events->tables.items[type->index].rows = rows))
		return -1;
	if (sqlite3_column_count(rows) <
	    LEADING_EVENT_COLUMNS + (int)type->field_count - 1 + TASK_FROM_END)
		return error_set(err, "the table %s lacks columns", name);

	int status = repeats_start(&events->tables.items[type->index], err) < 0
			     ? -1
			     : sql_step(rows, err);

	if (status <= 0)
		return status;

	struct heap_item first = { .time = column_from_end(rows, SEQ_FROM_END), .source = type };

	return heap_push(&events->heap, first) ? 0 : error_no_memory(err);
}

static int add_type(struct stored_events *events, sqlite3_stmt *row,
		    const struct load_options *options, struct error *err)
{
	struct trace *trace = events->trace;
	struct event_type *type =
		type_table_add(&trace->type_table, sql_text(row, 1), sql_text(row, 2), err);
	uint32_t count;
	struct field *fields = type ? stored_fields_read(events->db, sql_integer(row, 0),
							 &trace->arena, &count, err)
				    : NULL;

	if (!fields)
		return -1;
	if (!array_extend_to(&events->tables, (size_t)type->index + 1))
		return error_no_memory(err);
	type->is_tracepoint = sqlite3_column_int(row, 3);
	type->print_format = copy_text(trace, row, 4);
	lay_out(type, fields, count, trace->type_table.swap);
	if (events->wants && !events->wants(options, type))
		return 0;
	return open_table(events, type, sql_text(row, 5), err);
}

static int add_types(struct stored_events *events, const struct load_options *options,
		     struct error *err)
{
	sqlite3_stmt *types =
		sql_prepare(events->db, err,
			    "SELECT id, system, coalesce(name, ''), is_tracepoint, print_format, "
			    "table_name FROM main.event_types ORDER BY id");
	int status = types ? 0 : -1;

	while (status == 0 && (status = sql_step(types, err)) > 0)
		status = add_type(events, types, options, err);
	sqlite3_finalize(types);
	return status;
}

static int step_gaps(struct stored_events *events, struct error *err)
{
	int status = sql_step(events->gaps, err);

	events->has_gap = status > 0;
	return status;
}

static void close_events(struct trace *trace)
{
	struct stored_events *events = trace->state;

	for (size_t i = 0; i < events->tables.count; i++) {
		sqlite3_finalize(events->tables.items[i].rows);
		repeats_free(&events->tables.items[i]);
	}
	sqlite3_finalize(events->gaps);
	free(events->tables.items);
	free(events->heap.items);
	intern_free(&events->strings);
	buffer_free(&events->payload);
	*events = (struct stored_events){ .source = events->source,
					  .db = events->db,
					  .wants = events->wants,
					  .task_ids = events->task_ids };
}

/* A gap from before the first event was stored as starting at that event. */
static int open_gaps(struct stored_events *events, struct error *err)
{
	events->gaps = sql_prepare(events->db, err,
				   "SELECT iif(start_ns > %s, start_ns, 0), cpu, end_ns, lost, "
				   "cause = 'throttled' FROM main.gaps ORDER BY 1, rowid",
				   SQL_META("first_ns"));
	return events->gaps ? step_gaps(events, err) : -1;
}

static struct trace *open_events(struct event_source *source, const struct input *input,
				 const struct load_options *options, struct error *err)
{
	static const struct reader reader = { .close = close_events };
	struct stored_events *events = (struct stored_events *)source;
	struct trace *trace = events->trace = calloc(1, sizeof(*trace));

	if (!trace) {
		error_format_final(err, "out of memory");
		return NULL;
	}
	*trace = (struct trace){ .input = input, .reader = &reader, .state = events };
	events->task_ids.count = 0;
	if (read_info(events, err) == 0 && read_strings(events, err) == 0 &&
	    add_types(events, options, err) == 0 && open_gaps(events, err) >= 0)
		return trace;
	trace_close(trace);
	return NULL;
}

static void put_bytes(struct stored_events *events, const struct field *field, sqlite3_value *value)
{
	struct buffer *payload = &events->payload;
	const void *bytes = sqlite3_value_blob(value);
	size_t size = (size_t)sqlite3_value_bytes(value);
	bool fits =
		sqlite3_value_type(value) != SQLITE_NULL && payload->size + size < LONGEST_PAYLOAD;

	/* A location past the end of the payload says that the field is absent. */
	store_unsigned(payload->data + field->offset, LOCATION_SIZE,
		       fits ? size << 16 | payload->size : LONGEST_PAYLOAD, field->swap);
	if (fits && size)
		buffer_put(payload, bytes, size);
}

static int64_t integer_of(const struct stored_events *events, sqlite3_value *value)
{
	if (sqlite3_value_type(value) != SQLITE_TEXT)
		return sql_value_integer(value);

	const char *text = (const char *)sqlite3_value_text(value);
	const struct interned *string = intern_find(&events->strings, text, strlen(text));

	return string ? *(const int64_t *)string->data : NO_VALUE;
}

/* A short integer has no value for NULL, which it can only have got from a payload cut short. */
static int make_payload(struct stored_events *events, sqlite3_stmt *row, struct event *event,
			struct error *err)
{
	const struct field *fields = event->type->fields, *end = event->type->common_flags;
	struct buffer *payload = &events->payload;
	size_t limit = SIZE_MAX;

	if (!buffer_reset_to(payload, end > fields ? end[-1].offset + end[-1].size : FLAGS_SIZE))
		return error_no_memory(err);
	store_unsigned(payload->data, FLAGS_SIZE, (uint64_t)column_from_end(row, FLAGS_FROM_END),
		       false);
	for (const struct field *field = fields; field < end; field++) {
		sqlite3_value *value =
			sqlite3_column_value(row, LEADING_EVENT_COLUMNS + (int)(field - fields));

		if (field->place == FIELD_MESSAGE) {
			event->message.text = (const char *)sqlite3_value_text(value);
			event->message.size = (uint32_t)sqlite3_value_bytes(value);
		} else if (field->kind != FIELD_INTEGER) {
			put_bytes(events, field, value);
		} else if (field->size < 8 && sqlite3_value_type(value) == SQLITE_NULL) {
			limit = MIN(limit, field->offset);
		} else {
			store_unsigned(payload->data + field->offset, field->size,
				       (uint64_t)integer_of(events, value), field->swap);
		}
	}
	event->payload = payload->data;
	event->payload_size = (uint32_t)MIN(payload->size, limit);
	return buffer_check(payload, err);
}

/* If the database has a new task under this tid, the import saw a fork that no ev_ table has. */
static bool match_task(struct stored_events *events, struct model *model, const struct event *event,
		       int64_t stored_id)
{
	struct cpu_state *cpu = model_cpu(model, event->cpu);

	if (!cpu || event->tid < 0 || stored_id <= 0)
		return cpu;

	struct task *task = tasks_of_event(model, cpu, event);

	if (task->tid > 0 && (size_t)task->id < events->task_ids.count &&
	    events->task_ids.items[task->id] && events->task_ids.items[task->id] != stored_id) {
		task->dead = true;
		task = tasks_find_living(model, cpu, event->tid);
	}
	if (task->id <= 0)
		return true;
	if (!array_extend_to(&events->task_ids, (size_t)task->id + 1))
		return false;
	events->task_ids.items[task->id] = stored_id;
	return true;
}

static int give_gap(struct stored_events *events, struct event *event, struct error *err)
{
	sqlite3_stmt *row = events->gaps;

	event_init(event, EVENT_GAP, sql_integer(row, EVENT_COLUMN_TIME),
		   number_or_unknown(row, EVENT_COLUMN_CPU));
	event->gap = (struct event_gap){ sqlite3_column_int64(row, 2), sql_integer(row, 3),
					 sqlite3_column_int(row, 4) ? GAP_THROTTLED : GAP_LOST };
	return step_gaps(events, err) < 0 ? -1 : 1;
}

/* The row of the latest event is kept until now, since that event's message points into it. */
static int pass_latest(struct stored_events *events, struct error *err)
{
	struct heap_item *top = events->heap.items;
	sqlite3_stmt *rows = events->tables.items[((struct event_type *)top->source)->index].rows;
	int status = sql_step(rows, err);

	events->top_was_given = false;
	if (status > 0) {
		top->time = column_from_end(rows, SEQ_FROM_END);
		heap_sink(&events->heap);
	} else {
		heap_pop(&events->heap);
	}
	return status;
}

static int next_event(struct event_source *source, struct model *model, struct event *event,
		      struct error *err)
{
	struct stored_events *events = (struct stored_events *)source;

	if (events->top_was_given && pass_latest(events, err) < 0)
		return -1;

	const struct event_type *type = events->heap.count ? events->heap.items[0].source : NULL;
	sqlite3_stmt *row = type ? events->tables.items[type->index].rows : NULL;

	if (events->has_gap && (!row || sql_integer(events->gaps, EVENT_COLUMN_TIME) <
						sql_integer(row, EVENT_COLUMN_TIME)))
		return give_gap(events, event, err);
	if (!row)
		return 0;
	events->top_was_given = true;
	event_init(event, EVENT_SAMPLE, sql_integer(row, EVENT_COLUMN_TIME),
		   number_or_unknown(row, EVENT_COLUMN_CPU));
	event->tid = number_or_unknown(row, EVENT_COLUMN_TID);
	event->type = type;
	events->stack = (uint64_t)column_from_end(row, STACK_FROM_END);
	if (events->stack != (uint64_t)NO_VALUE)
		event->stack = (struct event_stack){ &events->stack, NULL, 1, 1 };

	int is_repeat =
		type->is_tracepoint ? repeats_has_row(&events->tables.items[type->index], err) : 0;

	if (is_repeat < 0 || (type->is_tracepoint && make_payload(events, row, event, err) < 0))
		return -1;
	event->origin = (uint32_t)is_repeat;
	return match_task(events, model, event, column_from_end(row, TASK_FROM_END))
		       ? 1
		       : error_no_memory(err);
}

const struct event_source stored_events_source = { open_events, next_event };
