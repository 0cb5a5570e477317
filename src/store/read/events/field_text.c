#include "store/read/events/field_text.h"

#include "store/functions/functions.h"
#include "store/read/events/event_table.h"

struct known_symbol {
	const char *name; /* NULL if the address has no symbol */
	uint64_t offset;
};

static const char *find_symbol(void *context, uint64_t address, uint64_t *offset)
{
	struct field_printer *printer = context;
	struct known_symbol *known = map_get(&printer->known_symbols, address);

	if (!known) {
		map_put(&printer->known_symbols, address,
			known = arena_alloc(&printer->arena, sizeof(*known)));

		char *name = functions_find_symbol(printer->db, printer->symbols, address,
						   &known->offset);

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

int field_printer_start(struct field_printer *printer, sqlite3 *db, const struct symtab *symbols,
			struct error *err)
{
	struct trace_info info = { 0 };

	if (stored_info_read(db, &printer->arena, &info, err) < 0)
		return -1;
	printer->db = db;
	printer->symbols = symbols;
	printer->kernel = (struct print_kernel){ info.long_size, info.big_endian != HOST_BIG_ENDIAN,
						 find_symbol, find_string, printer };
	printer->strings =
		sql_prepare(db, err, "SELECT text FROM kernel_strings WHERE address = ?");
	return printer->strings ? 0 : -1;
}

int field_printer_describe(struct field_printer *printer, int64_t event, const char *print_format,
			   struct field_layout *layout, struct error *err)
{
	const struct field *fields =
		stored_fields_read(printer->db, event, &printer->arena, &layout->count, err);

	if (!fields)
		return -1;
	layout->format = print_format_compile(print_format, fields, layout->count, &printer->kernel,
					      &printer->arena);
	return 0;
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
	while (out->size && out->data[out->size - 1] == '\n')
		out->size--;
}

void field_printer_free(struct field_printer *printer)
{
	sqlite3_finalize(printer->strings);
	map_free(&printer->known_symbols);
	arena_free(&printer->arena);
}
