#include "store/read/field_text.h"

#include "store/functions/functions.h"

struct known_symbol {
	const char *name; /* It is NULL if the address has no symbol. */
	uint64_t offset;
};

static const char *find_symbol(void *context, uint64_t address, uint64_t *offset)
{
	struct field_printer *printer = context;
	struct known_symbol *known = map_get(&printer->known_symbols, address);

	if (!known) {
		if (!(known = arena_alloc(&printer->arena, sizeof(*known))) ||
		    !map_put(&printer->known_symbols, address, known))
			return NULL;

		char *name =
			functions_find_symbol(printer->database->db, &printer->database->symbols,
					      address, &known->offset);

		known->name = name ? arena_strdup(&printer->arena, name) : NULL;
		sqlite3_free(name);
	}
	*offset = known->offset;
	return known->name;
}

static const char *find_string(void *context, uint64_t address)
{
	sqlite3_stmt *row = ((struct field_printer *)context)->strings;

	sqlite3_reset(row);
	sqlite3_bind_int64(row, 1, (int64_t)address);
	return sqlite3_step(row) == SQLITE_ROW ? sql_text(row, 0) : NULL;
}

int field_printer_start(struct field_printer *printer, struct database *database, struct error *err)
{
	sqlite3 *db = database->db;
	sqlite3_stmt *meta = sql_prepare(db, err,
					 "SELECT max(key = 'long_size' AND value IS 4), "
					 "max(key = 'byte_order' AND value IS 'big') FROM meta");
	int status = meta ? sql_step(meta, err) : -1;

	printer->database = database;
	if (status > 0)
		printer->kernel = (struct print_kernel){
			sqlite3_column_int(meta, 0) ? 4 : 8,
			sqlite3_column_int(meta, 1) != HOST_BIG_ENDIAN,
			find_symbol,
			find_string,
			printer,
		};
	sqlite3_finalize(meta);
	if (status < 0)
		return -1;
	printer->strings =
		sql_prepare(db, err, "SELECT text FROM kernel_strings WHERE address = ?");
	return printer->strings ? 0 : -1;
}

static struct field field_from_row(sqlite3_stmt *row, struct arena *arena)
{
	const char *kind = sql_text(row, 1);
	bool is_message = !strcmp(kind, "message"), is_pointer = !strcmp(kind, "pointer");

	return (struct field){
		.name = arena_strdup(arena, sql_text(row, 0)),
		.c_type = arena_strdup(arena, sql_text(row, 6)),
		.kind = is_message || !strcmp(kind, "text") ? FIELD_TEXT
			: !strcmp(kind, "bytes")	    ? FIELD_BYTES
							    : FIELD_INTEGER,
		.place = is_message ? FIELD_MESSAGE : FIELD_FIXED,
		.size = (uint32_t)sqlite3_column_int(row, 2),
		.element_size = (uint32_t)sqlite3_column_int(row, 3),
		.is_signed = sqlite3_column_int(row, 4),
		.is_pointer = is_pointer,
	};
}

struct field *stored_fields_read(sqlite3 *db, int64_t event, struct arena *arena, uint32_t *count,
				 struct error *err)
{
	sqlite3_stmt *rows = sql_prepare(
		db, err,
		"SELECT coalesce(name, ''), coalesce(kind, ''), size, element_size, is_signed, "
		"count(*) OVER (), coalesce(c_type, '') FROM event_fields WHERE event = %lld "
		"ORDER BY position",
		(long long)event);
	int status = rows ? sql_step(rows, err) : -1;
	size_t room = status > 0 ? MIN((size_t)sql_integer(rows, 5), LIMIT_FIELDS + 1) : 0;
	struct field *fields = arena_alloc(arena, (room + 1) * sizeof(*fields));

	if (!fields)
		status = error_no_memory(err);
	for (*count = 0; status > 0 && *count < room; ++*count) {
		fields[*count] = field_from_row(rows, arena);
		status = fields[*count].name && fields[*count].c_type ? sql_step(rows, err)
								      : error_no_memory(err);
	}
	sqlite3_finalize(rows);
	return status < 0 ? NULL : fields;
}

int field_printer_describe(struct field_printer *printer, int64_t event, const char *print_format,
			   struct field_layout *layout, struct error *err)
{
	const struct field *fields = stored_fields_read(printer->database->db, event,
							&printer->arena, &layout->count, err);

	if (!fields)
		return -1;
	layout->format = print_format_compile(print_format, fields, layout->count, &printer->kernel,
					      &printer->arena);
	return layout->format ? 0 : error_no_memory(err);
}

void field_printer_put(struct field_printer *printer, const struct field_layout *layout,
		       sqlite3_stmt *row, struct buffer *out)
{
	for (uint32_t i = 0; i < layout->count; i++) {
		sqlite3_value *column = sqlite3_column_value(row, LEADING_EVENT_COLUMNS + (int)i);
		int type = sqlite3_value_type(column);
		struct print_value *value = &printer->values[i];

		*value = (struct print_value){ .is_present = type != SQLITE_NULL };
		if (type == SQLITE_INTEGER) {
			value->integer = sqlite3_value_int64(column);
		} else if (value->is_present) {
			const char *bytes = sqlite3_value_blob(column);

			value->bytes = bytes ? bytes : "";
			value->size = bytes ? (size_t)sqlite3_value_bytes(column) : 0;
		}
	}
	print_format_put(layout->format, printer->values, out);
}

void field_printer_free(struct field_printer *printer)
{
	sqlite3_finalize(printer->strings);
	map_free(&printer->known_symbols);
	arena_free(&printer->arena);
}
