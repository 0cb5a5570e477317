#include "store/read/events/event_text.h"

#include <stdlib.h>

#include "base/limits.h"
#include "store/read/events/event_table.h"
#include "store/read/events/field_text.h"
#include "store/read/row_scan.h"
#include "store/seek/relation.h"

struct printed_type {
	const char *table;
	sqlite3_stmt *row; /* It reads one event by its seq, and may be NULL between events. */
	struct field_layout fields;
	bool has_text, is_shelved;
};

struct event_printer {
	struct field_printer fields;
	struct map types; /* by their ids in event_types */
	struct print_value values[LIMIT_FIELDS + 1];
	struct arena arena;
};

struct event_printer *event_printer_open(sqlite3 *db, const struct symtab *symbols,
					 struct error *err)
{
	struct event_printer *printer = allocate(1, sizeof(*printer));

	if (field_printer_start(&printer->fields, db, symbols, err) == 0)
		return printer;
	event_printer_close(printer);
	return NULL;
}

/* Gives NULL after a failure. */
static struct printed_type *describe_type(struct event_printer *printer, int64_t id,
					  struct error *err)
{
	sqlite3 *db = printer->fields.db;
	struct printed_type *type = arena_alloc(&printer->arena, sizeof(*type));
	SCOPED_STATEMENT *row =
		sql_prepare(db, err,
			    "SELECT table_name, print_format, is_tracepoint, count, "
			    "(SELECT max(id) FROM main.event_types) FROM "
			    "main.event_types WHERE id = %lld",
			    (long long)id);

	if (sql_step(row, err) < 0)
		return NULL;
	type->fields = field_printer_describe(&printer->fields, id, sql_text(row, 1));
	type->has_text = sqlite3_column_int(row, 2);
	type->table = arena_strdup(&printer->arena, sql_text(row, 0));
	type->is_shelved = printer->types.count >= MOST_KEPT_STATEMENTS &&
			   is_worth_parking(sql_integer(row, 3), (size_t)sql_integer(row, 4));
	map_put(&printer->types, (uint64_t)id, type);
	return type;
}

int event_printer_give(struct event_printer *printer, int64_t type_id, int64_t seq,
		       sqlite3_context *context, struct error *err)
{
	struct printed_type *type = map_get(&printer->types, (uint64_t)type_id);

	if (!type && !(type = describe_type(printer, type_id, err)))
		return -1;
	if (!type->has_text)
		return 0;
	if (!type->row && !(type->row = sql_prepare(
				    printer->fields.db, err,
				    "SELECT * FROM main.\"%w\" WHERE common_seq = ?", type->table)))
		return -1;
	sqlite3_reset(type->row);
	sqlite3_bind_int64(type->row, 1, seq);

	int status = sql_step(type->row, err);

	if (status <= 0)
		return status;
	values_of_row(type->row, LEADING_EVENT_COLUMNS, (int)type->fields.count, printer->values);
	sqlite3_result_text(
		context,
		buffer_text(field_printer_text(&printer->fields, &type->fields, printer->values)),
		-1, SQLITE_TRANSIENT);
	/* Each open cursor makes the next one slower to open. */
	sqlite3_reset(type->row);
	if (type->is_shelved) {
		sqlite3_finalize(type->row);
		type->row = NULL;
	}
	return 0;
}

void event_printer_close(struct event_printer *printer)
{
	if (!printer)
		return;
	FOR_EACH_ENTRY(entry, &printer->types)
		sqlite3_finalize(((struct printed_type *)entry->value)->row);
	map_free(&printer->types);
	field_printer_free(&printer->fields);
	arena_free(&printer->arena);
	free(printer);
}
