#include "store/read/events/event_table.h"

#include <stdlib.h>

#include "base/limits.h"
#include "base/parse.h"

static const char *copy_text(struct arena *arena, sqlite3_stmt *row, int column)
{
	return sql_text(row, column) ? arena_strdup(arena, sql_text(row, column)) : NULL;
}

struct build_id stored_build_id(const char *hex)
{
	struct build_id id = { 0 };

	for (; hex && hex[0] && hex[1] && id.size < BUILD_ID_MAX; hex += 2)
		id.bytes[id.size++] = (uint8_t)strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	return id;
}

int stored_info_read(sqlite3 *db, struct arena *arena, struct trace_info *info, struct error *err)
{
	SCOPED_STATEMENT *meta = sql_prepare(
		db, err, "SELECT %s, %s, %s IS 4, %s, %s IS 'big', %s, %s, %s, %s, %s IS 'some'",
		SQL_META("kernel"), SQL_META("arch"), SQL_META("long_size"), SQL_META("cpu_count"),
		SQL_META("byte_order"), SQL_META("kernel_build_id"), SQL_META("kernel_anchor"),
		SQL_META("kernel_anchor_address"), SQL_META("recorded_cpus"),
		SQL_META("recorded_tasks"));
	struct cpu_list *cpus = arena_alloc(arena, sizeof(*cpus));

	if (sql_step(meta, err) < 0)
		return -1;
	info->kernel = copy_text(arena, meta, 0);
	info->arch = copy_text(arena, meta, 1);
	info->long_size = sqlite3_column_int(meta, 2) ? 4 : 8;
	info->cpu_count = (uint32_t)MIN(MAX(sql_integer(meta, 3), 0), LIMIT_CPUS);
	info->big_endian = sqlite3_column_int(meta, 4);
	info->kernel_build_id = stored_build_id(sql_text(meta, 5));
	info->kernel_anchor = copy_text(arena, meta, 6);
	info->kernel_anchor_address = (uint64_t)sql_integer(meta, 7);
	info->cover.cpus =
		sql_text(meta, 8) && parse_cpu_list(sql_text(meta, 8), cpus) ? cpus : NULL;
	info->cover.tasks = sqlite3_column_int(meta, 9) ? TASKS_SOME : TASKS_UNSTATED;
	return 0;
}

static void keep_fields(struct map *by_event, int64_t event, struct buffer *fields,
			struct arena *arena)
{
	struct stored_fields *kept = arena_alloc(arena, sizeof(*kept));

	kept->count = (uint32_t)MIN(fields->size / sizeof(struct field), LIMIT_FIELDS + 1);
	kept->items = arena_alloc(arena, (kept->count + 1) * sizeof(struct field));
	memcpy(kept->items, fields->data, kept->count * sizeof(struct field));
	map_put(by_event, (uint64_t)event, kept);
	fields->size = 0;
}

int stored_fields_read(sqlite3 *db, struct map *by_event, struct arena *arena, struct error *err)
{
	SCOPED_STATEMENT *rows = sql_prepare(
		db, err,
		"SELECT coalesce(name, ''), coalesce(c_type, ''), kind IN ('text', 'message'), "
		"kind = 'bytes', kind = 'message', kind = 'pointer', size, element_size, "
		"is_signed, "
		"event FROM event_fields WHERE typeof(event) = 'integer' ORDER BY event, position");
	SCOPED(buffer_free) struct buffer fields = { 0 };
	int64_t event = 0;
	int status;

	while ((status = sql_step(rows, err)) > 0) {
		const struct field field = {
			.name = copy_text(arena, rows, 0),
			.c_type = copy_text(arena, rows, 1),
			.kind = sqlite3_column_int(rows, 2)   ? FIELD_TEXT
				: sqlite3_column_int(rows, 3) ? FIELD_BYTES
							      : FIELD_INTEGER,
			.place = sqlite3_column_int(rows, 4) ? FIELD_MESSAGE : FIELD_FIXED,
			.is_pointer = sqlite3_column_int(rows, 5),
			.size = (uint32_t)sqlite3_column_int(rows, 6),
			.element_size = (uint32_t)sqlite3_column_int(rows, 7),
			.is_signed = sqlite3_column_int(rows, 8),
		};

		if (fields.size && event != sql_integer(rows, 9))
			keep_fields(by_event, event, &fields, arena);
		event = sql_integer(rows, 9);
		buffer_put(&fields, &field, sizeof(field));
	}
	if (fields.size)
		keep_fields(by_event, event, &fields, arena);
	return status;
}

struct stored_fields stored_fields_of(const struct map *by_event, int64_t event,
				      struct arena *arena)
{
	const struct stored_fields *kept = map_get(by_event, (uint64_t)event);

	return kept ? *kept : (struct stored_fields){ arena_alloc(arena, sizeof(struct field)), 0 };
}
