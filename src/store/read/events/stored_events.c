#include "store/read/events/stored_events.h"

#include <stdlib.h>

#include "formats/reader.h"
#include "model/model.h"
#include "model/spans/spans.h"
#include "store/read/events/event_merge.h"
#include "store/read/events/event_table.h"
#include "store/read/events/repeats.h"

/* A payload starts with the kernel's flags, in this many bytes. */
#define FLAGS_SIZE 8
#define LOCATION_SIZE 4
#define LONGEST_PAYLOAD 0xffff
/* The caller of a lock lies among this many of the innermost frames. */
#define NAMED_FRAMES 16

/* The context of one ev_ table's stream. */
struct stored_type {
	const struct event_type *type;
	struct repeats repeats;
	bool needs_frames;
};

/* One pass over the events. The loader may make two. */
struct pass {
	const struct stored_events *events;
	struct trace *trace;
	struct event_merge merge;
	sqlite3_stmt *gaps;
	bool has_gap;		   /* `gaps` stands on one that has not been given. */
	bool gave_gap;		   /* So the merge's current row has not been given either. */
	struct intern_set strings; /* The `data` of each points to its address. */
	struct buffer payload;
	sqlite3_stmt *frames, *symbol;
	uint64_t addresses[NAMED_FRAMES];
	const char *names[NAMED_FRAMES];
	struct intern_set frame_names;
};

static int32_t number_or_unknown(sqlite3_stmt *row, int column)
{
	int64_t number = sql_integer(row, column);

	return number < 0 || number > INT32_MAX ? -1 : (int32_t)number;
}

/* A field that points to a kernel string was stored as its text, so both ways are needed. */
static int read_strings(struct pass *pass, struct error *err)
{
	SCOPED_STATEMENT *rows =
		sql_prepare(pass->events->db, err,
			    "SELECT address, text FROM main.kernel_strings WHERE text NOT NULL");
	int status;

	while ((status = sql_step(rows, err)) > 0) {
		const char *text = sql_text(rows, 1);
		struct interned *string = intern(&pass->strings, text, strlen(text));
		int64_t address = sql_integer(rows, 0);

		string->data = arena_copy(&pass->trace->arena, &address, sizeof(address));
		map_put(&pass->trace->kernel_strings, (uint64_t)address, string->bytes);
	}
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
		field_note_layout(field);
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

static bool has_event(const struct work_class *class, const struct event_type *type)
{
	for (const char *const *more = class->more_events; more && *more; more++)
		if (span_event_matches(type, *more))
			return true;
	FOR_EACH_RULE(rule, class)
		if (span_event_matches(type, rule->begin) || span_event_matches(type, rule->end) ||
		    span_event_matches(type, rule->raise))
			return true;
	return false;
}

static bool is_span_event(const struct load_options *options, const struct event_type *type)
{
	FOR_EACH_CLASS(class)
		if (class->kind == KIND_SPAN && has_event(class, type))
			return true;
	return options->added_class && has_event(options->added_class, type);
}

static int open_table(struct pass *pass, const struct event_type *type, const char *name,
		      struct error *err)
{
	struct stored_type *stored = arena_alloc(&pass->trace->arena, sizeof(*stored));
	sqlite3_stmt *rows = sql_prepare(pass->events->db, err,
					 "SELECT * FROM main.\"%w\" ORDER BY common_seq", name);
	int status = rows ? repeats_start(&stored->repeats, rows, err) : -1;

	stored->type = type;
	stored->needs_frames = has_event(class_find("lock"), type);
	row_scan_query(event_merge_add(&pass->merge, stored, false), rows);
	if (!rows)
		return -1;
	if (sqlite3_column_count(rows) <
	    LEADING_EVENT_COLUMNS + (int)type->field_count - 1 + TASK_FROM_END)
		return error_set(err, "the table %s lacks columns", name);
	return status;
}

static int add_types(struct pass *pass, const struct load_options *options, struct error *err)
{
	struct trace *trace = pass->trace;
	sqlite3 *db = pass->events->db;
	SCOPED_STATEMENT *row =
		sql_prepare(db, err,
			    "SELECT id, system, coalesce(name, ''), is_tracepoint, print_format, "
			    "table_name FROM main.event_types ORDER BY id");
	/* If a recording shows part of the machine, all events tell what a span may have missed. */
	bool wants_all = !pass->events->only_spans || trace->info.cover.cpus ||
			 trace->info.cover.tasks == TASKS_SOME;
	SCOPED(map_free) struct map by_event = { 0 };
	int status;

	if (!row || stored_fields_read(db, &by_event, &trace->arena, err) < 0)
		return -1;
	while ((status = sql_step(row, err)) > 0) {
		struct event_type *type =
			type_table_add(&trace->type_table, sql_text(row, 1), sql_text(row, 2), err);
		struct stored_fields fields =
			stored_fields_of(&by_event, sql_integer(row, 0), &trace->arena);

		if (!type)
			return -1;
		type->is_tracepoint = sqlite3_column_int(row, 3);
		if (sql_text(row, 4))
			type->print_format = arena_strdup(&trace->arena, sql_text(row, 4));
		lay_out(type, fields.items, fields.count, trace->type_table.swap);
		if ((wants_all || is_span_event(options, type)) &&
		    open_table(pass, type, sql_text(row, 5), err) < 0)
			return -1;
	}
	return status < 0 ? -1 : event_merge_start(&pass->merge, err);
}

static int step_gaps(struct pass *pass, struct error *err)
{
	int status = sql_step(pass->gaps, err);

	pass->has_gap = status > 0;
	return status;
}

static void close_events(struct trace *trace)
{
	struct pass *pass = trace->state;

	for (size_t i = 0; i < pass->merge.streams.count; i++)
		repeats_free(
			&((struct stored_type *)pass->merge.streams.items[i]->context)->repeats);
	event_merge_free(&pass->merge);
	sqlite3_finalize(pass->gaps);
	sqlite3_finalize(pass->frames);
	sqlite3_finalize(pass->symbol);
	intern_free(&pass->strings);
	intern_free(&pass->frame_names);
	buffer_free(&pass->payload);
	free(pass);
}

/* ksym() knows the symbols of --kallsyms too, and gives an address with none in hexadecimal. */
static int prepare_symbols(struct pass *pass, struct error *err)
{
	static const char symbol[] = "nullif(ksym(address), printf('0x%llx', address))";
	sqlite3 *db = pass->events->db;

	pass->symbol = sql_prepare(db, err, "SELECT %s FROM (SELECT ?1 AS address)", symbol);
	pass->frames = sql_prepare(db, err,
				   "SELECT coalesce(%s, symbol) FROM main.stacks "
				   "WHERE id BETWEEN ?1 AND ?1 + %d AND stack = ?1 AND NOT in_user "
				   "ORDER BY id",
				   symbol, NAMED_FRAMES - 1);
	return pass->symbol && pass->frames ? 0 : -1;
}

/* The names that the trace stated for idle states live on in the stored spans. */
static int restore_idle_states(struct pass *pass, struct error *err)
{
	if (!sql_has_table(pass->events->db, "main", "_span_totals"))
		return 0;

	SCOPED_STATEMENT *rows = sql_prepare(
		pass->events->db, err,
		"SELECT DISTINCT cpu, num, name FROM main._span_totals JOIN main.sources AS s "
		"ON s.id = source WHERE class = 'cstate' AND name NOT NULL");
	SCOPED(buffer_free) struct buffer lines = { 0 };
	int status;

	while ((status = sql_step(rows, err)) > 0)
		statement_put_idle_state(&lines, number_or_unknown(rows, 0),
					 (uint32_t)sql_integer(rows, 1), sql_text(rows, 2));

	struct cursor text = cursor_over(lines.data, lines.size, 0, false);

	return status < 0 || !lines.size ? status : statement_read(pass->trace, &text, err);
}

static int start_pass(struct pass *pass, const struct load_options *options, struct error *err)
{
	struct trace *trace = pass->trace;
	sqlite3 *db = pass->events->db;

	if (stored_info_read(db, &trace->arena, &trace->info, err) < 0)
		return -1;
	trace->type_table.long_size = trace->info.long_size;
	trace->type_table.swap = trace->info.big_endian != HOST_BIG_ENDIAN;
	if (read_strings(pass, err) < 0 || add_types(pass, options, err) < 0)
		return -1;
	if (prepare_symbols(pass, err) < 0 || restore_idle_states(pass, err) < 0)
		return -1;
	/* A gap from before the first event was stored as starting at that event. */
	pass->gaps = sql_prepare(db, err,
				 "SELECT iif(start_ns > %s, start_ns, 0), cpu, end_ns, lost, "
				 "cause = 'throttled' FROM main.gaps ORDER BY 1, rowid",
				 SQL_META("first_ns"));
	return step_gaps(pass, err);
}

static struct trace *open_events(struct event_source *source, const struct input *input,
				 const struct load_options *options, struct error *err)
{
	static const struct reader reader = { .close = close_events };
	struct trace *trace = allocate(1, sizeof(*trace));
	struct pass *pass = allocate(1, sizeof(*pass));

	*trace = (struct trace){ .input = input, .reader = &reader, .state = pass };
	*pass = (struct pass){ .events = (struct stored_events *)source, .trace = trace };
	pass->events->task_ids->count = 0;
	if (start_pass(pass, options, err) >= 0)
		return trace;
	trace_close(trace);
	return NULL;
}

static void put_bytes(struct buffer *payload, const struct field *field, sqlite3_value *value)
{
	const void *bytes = sqlite3_value_blob(value);
	size_t size = (size_t)sqlite3_value_bytes(value);
	bool fits =
		sqlite3_value_type(value) != SQLITE_NULL && payload->size + size < LONGEST_PAYLOAD;

	/* A location past the end of the payload says that the field is absent. */
	store_unsigned(payload->data + field->offset, LOCATION_SIZE,
		       fits ? size << 16 | payload->size : LONGEST_PAYLOAD, field->swap);
	if (fits)
		buffer_put(payload, bytes, size);
}

static int64_t integer_of(const struct pass *pass, sqlite3_value *value)
{
	if (sqlite3_value_type(value) != SQLITE_TEXT)
		return sql_value_integer(value);

	const char *text = (const char *)sqlite3_value_text(value);
	const struct interned *string = intern_find(&pass->strings, text, strlen(text));

	return string ? *(const int64_t *)string->data : NO_VALUE;
}

/* A short integer has no value for NULL, which it can only have got from a payload cut short. */
static void make_payload(struct pass *pass, sqlite3_stmt *row, struct event *event)
{
	const struct field *fields = event->type->fields, *end = event->type->common_flags;
	struct buffer *payload = &pass->payload;
	size_t limit = SIZE_MAX;

	buffer_reset_to(payload, end > fields ? end[-1].offset + end[-1].size : FLAGS_SIZE);
	store_unsigned(payload->data, FLAGS_SIZE, (uint64_t)column_from_end(row, FLAGS_FROM_END),
		       false);
	for (const struct field *field = fields; field < end; field++) {
		sqlite3_value *value =
			sqlite3_column_value(row, LEADING_EVENT_COLUMNS + (int)(field - fields));

		if (field->place == FIELD_MESSAGE) {
			event->message.text = (const char *)sqlite3_value_text(value);
			event->message.size = (uint32_t)sqlite3_value_bytes(value);
		} else if (field->kind != FIELD_INTEGER) {
			put_bytes(payload, field, value);
		} else if (field->size < 8 && sqlite3_value_type(value) == SQLITE_NULL) {
			limit = MIN(limit, field->offset);
		} else {
			store_unsigned(payload->data + field->offset, field->size,
				       (uint64_t)integer_of(pass, value), field->swap);
		}
	}
	event->payload = payload->data;
	event->payload_size = (uint32_t)MIN(payload->size, limit);
}

/* If the database has a new task under this tid, the import saw a fork that no ev_ table has. */
static void match_task(id_map *ids, struct model *model, const struct event *event,
		       int64_t stored_id)
{
	struct cpu_state *cpu = model_cpu(model, event->cpu);

	if (event->tid < 0 || stored_id <= 0)
		return;

	struct task *task = tasks_of_event(model, cpu, event);

	if (task->tid > 0 && (size_t)task->id < ids->count && ids->items[task->id] &&
	    ids->items[task->id] != stored_id) {
		task->dead = true;
		task = tasks_find_living(model, cpu, event->tid);
	}
	if (task->id > 0) {
		array_extend_to(ids, (size_t)task->id + 1);
		ids->items[task->id] = stored_id;
	}
}

static int give_gap(struct pass *pass, struct event *event, struct error *err)
{
	sqlite3_stmt *row = pass->gaps;

	event_init(event, EVENT_GAP, sql_integer(row, EVENT_COLUMN_TIME),
		   number_or_unknown(row, EVENT_COLUMN_CPU));
	event->gap = (struct event_gap){ sqlite3_column_int64(row, 2), sql_integer(row, 3),
					 sqlite3_column_int(row, 4) ? GAP_THROTTLED : GAP_LOST };
	return step_gaps(pass, err) < 0 ? -1 : 1;
}

static int name_frames(struct pass *pass, struct event_stack *chain, struct error *err)
{
	int status;

	*chain = (struct event_stack){ pass->addresses, pass->names, 0, 0 };
	sqlite3_reset(pass->frames);
	sqlite3_bind_int64(pass->frames, 1, (int64_t)pass->addresses[0]);
	while ((status = sql_step(pass->frames, err)) > 0) {
		const char *name = sql_text(pass->frames, 0);

		pass->names[chain->kernel_depth++] =
			name ? intern(&pass->frame_names, name, strlen(name))->bytes : NULL;
	}
	chain->depth = MAX(chain->kernel_depth, 1U);
	return status;
}

static const char *find_symbol(void *trace, uint64_t address, bool is_data)
{
	const struct pass *pass = ((struct trace *)trace)->state;

	(void)is_data;
	sqlite3_reset(pass->symbol);
	sqlite3_bind_int64(pass->symbol, 1, (int64_t)address);
	return sqlite3_step(pass->symbol) == SQLITE_ROW ? sql_text(pass->symbol, 0) : NULL;
}

static int give_sample(struct pass *pass, struct model *model, struct event *event,
		       struct error *err)
{
	sqlite3_stmt *row = pass->merge.current->scan.rows;
	struct stored_type *stored = pass->merge.current->context;
	int is_repeat = stored->type->is_tracepoint ? repeats_has_row(&stored->repeats, err) : 0;

	if (is_repeat < 0)
		return -1;
	event_init(event, EVENT_SAMPLE, sql_integer(row, EVENT_COLUMN_TIME),
		   number_or_unknown(row, EVENT_COLUMN_CPU));
	event->tid = number_or_unknown(row, EVENT_COLUMN_TID);
	event->type = stored->type;
	event->origin = (uint32_t)is_repeat;
	pass->addresses[0] = (uint64_t)column_from_end(row, STACK_FROM_END);
	if (pass->addresses[0] != (uint64_t)NO_VALUE)
		event->stack = (struct event_stack){ pass->addresses, NULL, 1, 1 };
	if (event->stack.depth && stored->needs_frames && name_frames(pass, &event->stack, err) < 0)
		return -1;
	if (event->type->is_tracepoint)
		make_payload(pass, row, event);
	match_task(pass->events->task_ids, model, event, column_from_end(row, TASK_FROM_END));
	return 1;
}

static int next_event(struct model *model, struct event *event, struct error *err)
{
	struct pass *pass = model->trace->state;

	if (!pass->gave_gap && event_merge_next(&pass->merge, err) < 0)
		return -1;

	const struct event_stream *stream = pass->merge.current;

	pass->gave_gap = pass->has_gap &&
			 (!stream || sql_integer(pass->gaps, EVENT_COLUMN_TIME) <
					     sql_integer(stream->scan.rows, EVENT_COLUMN_TIME));
	if (pass->gave_gap)
		return give_gap(pass, event, err);
	return stream ? give_sample(pass, model, event, err) : 0;
}

const struct event_source stored_events_source = { open_events, next_event, find_symbol };
