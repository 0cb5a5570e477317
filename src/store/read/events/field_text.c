#include "store/read/events/field_text.h"

#include <stdlib.h>

#include "store/functions/functions.h"
#include "store/read/events/event_table.h"

#define RECENT_BITS 10
#define KEY_WORDS 24
#define LONGEST_RECENT_TEXT 1024

/* Most events repeat the values of a recent one, and finding that is far quicker than printing. */
struct recent_text {
	struct buffer text;
	size_t key_count;
	uint64_t key[KEY_WORDS]; /* the format, the kinds of the values, and the values */
};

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

	if (stored_info_read(db, &printer->arena, &info, err) < 0 ||
	    stored_fields_read(db, &printer->fields_by_event, &printer->arena, err) < 0)
		return -1;
	printer->recent = allocate(1U << RECENT_BITS, sizeof(*printer->recent));
	printer->db = db;
	printer->symbols = symbols;
	printer->kernel = (struct print_kernel){ info.long_size, info.big_endian != HOST_BIG_ENDIAN,
						 find_symbol, find_string, printer };
	printer->strings =
		sql_prepare(db, err, "SELECT text FROM kernel_strings WHERE address = ?");
	return printer->strings ? 0 : -1;
}

struct field_layout field_printer_describe(struct field_printer *printer, int64_t event,
					   const char *print_format)
{
	struct stored_fields fields =
		stored_fields_of(&printer->fields_by_event, event, &printer->arena);

	return (struct field_layout){ print_format_compile(print_format, fields.items, fields.count,
							   &printer->kernel, &printer->arena),
				      fields.count };
}

/* Lays the values out as words, and gives how many; or 0 if they are too long to remember. */
static inline size_t make_key(const struct field_layout *layout, const struct print_value *values,
			      uint64_t key[KEY_WORDS])
{
	size_t count = 2;

	if (layout->count > KEY_WORDS - count)
		return 0;
	key[0] = (uintptr_t)layout->format;
	key[1] = 0;
	for (uint32_t i = 0; i < layout->count; i++) {
		const struct print_value *value = &values[i];

		key[1] = key[1] << 2 | (uint64_t)value->is_present << 1 | !value->bytes;
		key[count++] = value->bytes ? value->size : (uint64_t)value->integer;
		if (!value->bytes || !value->size)
			continue;

		size_t words = (value->size + 7) / 8;

		if (words + (layout->count - i - 1) > KEY_WORDS - count)
			return 0;
		key[count + words - 1] = 0;
		memcpy(key + count, value->bytes, value->size);
		count += words;
	}
	return count;
}

static struct recent_text *recent_for(const struct field_printer *printer, const uint64_t *key,
				      size_t count)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < count; i++)
		hash = (hash ^ key[i]) * UINT64_C(0x9e3779b97f4a7c15);
	return &printer->recent[hash >> (64 - RECENT_BITS)];
}

static bool has_key(const struct recent_text *recent, const uint64_t *key, size_t count)
{
	uint64_t differences = recent->key_count ^ count;

	for (size_t i = 0; i < count; i++)
		differences |= recent->key[i] ^ key[i];
	return count && !differences;
}

struct buffer *field_printer_text(struct field_printer *printer, const struct field_layout *layout,
				  const struct print_value *values)
{
	uint64_t key[KEY_WORDS];
	size_t count = make_key(layout, values, key);
	struct recent_text *recent = recent_for(printer, key, count);
	struct buffer *text = &recent->text;

	if (has_key(recent, key, count))
		return text;
	recent->key_count = count;
	memcpy(recent->key, key, count * sizeof(*key));
	text->size = 0;
	print_format_put(layout->format, values, text);
	while (text->size && text->data[text->size - 1] == '\n')
		text->size--;
	/* A format may make much text of few values, and every slot would come to hold as much. */
	if (text->capacity > LONGEST_RECENT_TEXT) {
		buffer_free(&printer->long_text);
		printer->long_text = *text;
		*recent = (struct recent_text){ 0 };
		return &printer->long_text;
	}
	return text;
}

void field_printer_free(struct field_printer *printer)
{
	for (size_t i = 0; printer->recent && i < 1U << RECENT_BITS; i++)
		buffer_free(&printer->recent[i].text);
	free(printer->recent);
	buffer_free(&printer->long_text);
	sqlite3_finalize(printer->strings);
	map_free(&printer->known_symbols);
	map_free(&printer->fields_by_event);
	arena_free(&printer->arena);
}
