#include "analyze/export/realign.h"

#include "analyze/io/destination.h"
#include "base/files/inputs.h"
#include "cli/messages.h"
#include "formats/input.h"
#include "store/export_schema.h"

struct csv_reader {
	struct input input;
	struct buffer block;
	uint64_t offset;   /* of the next block */
	size_t used;	   /* of this one */
	struct buffer row; /* the fields as they are written, each ended by a NUL */
	ARRAY(size_t) starts;
};

struct realigner {
	const struct export_folder *folder;
	sqlite3 *columns;
	const char *table;
	size_t rewritten;
};

/* For each column of the new file, this has the field of the old one, or SIZE_MAX. */
struct field_sources {
	size_t *items;
	size_t count, capacity;
};

static void close_reader(struct csv_reader *reader)
{
	input_close(&reader->input);
	buffer_free(&reader->block);
	buffer_free(&reader->row);
	scoped_free(&reader->starts);
}

static char *field_at(const struct csv_reader *reader, size_t index)
{
	return (char *)reader->row.data + reader->starts.items[index];
}

/* Gives 1 with a row, 0 at the end, or -1. */
static int read_row(struct csv_reader *reader, struct error *err)
{
	const struct file *file = &reader->input.file;
	bool is_quoted = false;

	reader->row.size = reader->starts.count = 0;
	*array_push(&reader->starts) = 0;
	for (;;) {
		if (reader->used == reader->block.size) {
			if (reader->offset == file->size)
				return reader->row.size
					       ? error_set(err, "the last row is cut short")
					       : 0;
			if (file_read_block(file, reader->offset,
					    MIN(file->size - reader->offset, SINK_SIZE),
					    &reader->block, err) < 0)
				return -1;
			reader->offset += reader->block.size;
			reader->used = 0;
		}

		uint8_t byte = reader->block.data[reader->used++];
		bool ends_field = !is_quoted && (byte == ',' || byte == '\n');

		is_quoted ^= byte == '"';
		buffer_put_repeated(&reader->row, ends_field ? 0 : byte, 1);
		if (ends_field && byte == '\n')
			return 1;
		if (ends_field)
			*array_push(&reader->starts) = reader->row.size;
	}
}

static void unquote(char *field)
{
	char *to = field;

	for (const char *at = field; *at; at++)
		if (*at != '"' || (at != field && *++at == '"'))
			*to++ = *at;
		else if (!*at)
			break;
	*to = '\0';
}

/* Matches the header that @reader stands on with the table's columns. It adds any that are new. */
static int match_header(const struct realigner *realigner, const struct csv_reader *reader,
			struct word_list *names, struct field_sources *sources, struct error *err)
{
	SCOPED_STATEMENT *known = export_schema_columns(realigner->columns, realigner->table, err);
	int status;

	while ((status = sql_step(known, err)) > 0) {
		*array_push(names) = arena_strdup(realigner->folder->arena, sql_text(known, 0));
		*array_push(sources) = SIZE_MAX;
	}
	for (size_t field = 0; status == 0 && field < reader->starts.count; field++) {
		unquote(field_at(reader, field));

		const char *name = export_column_name(field_at(reader, field), true);
		size_t place = 0;

		while (place < names->count && sqlite3_stricmp(names->items[place], name))
			place++;
		if (place == names->count) {
			message(MESSAGE_WARNING,
				"schema.sql lacked the column %s of %s, which is now declared as "
				"text",
				name, realigner->table);
			status = export_schema_declare(realigner->columns, realigner->table, name,
						       TEXT_TYPE, err);
			*array_push(names) = name;
			*array_push(sources) = SIZE_MAX;
		}
		if (sources->items[place] != SIZE_MAX)
			return error_set(err, "two columns are called %s", name);
		sources->items[place] = field;
	}
	return status;
}

static int copy_rows(struct csv_reader *reader, const struct word_list *names,
		     const struct field_sources *sources, struct sink *sink, struct error *err)
{
	size_t width = reader->starts.count;
	int status;

	for (size_t i = 0; i < names->count; i++) {
		struct cell name = text_cell(names->items[i]);

		cell_put_csv(sink, &name, false);
		sink_put_char(sink, i + 1 < names->count ? ',' : '\n');
	}
	while ((status = read_row(reader, err)) > 0) {
		if (reader->starts.count != width)
			return error_set(err, "a row has %zu fields, and the header %zu",
					 reader->starts.count, width);
		for (size_t i = 0; i < sources->count; i++) {
			if (sources->items[i] != SIZE_MAX)
				sink_put_text(sink, field_at(reader, sources->items[i]));
			sink_put_char(sink, i + 1 < sources->count ? ',' : '\n');
		}
	}
	return status;
}

static int realign_file(struct realigner *realigner, const char *path, struct error *err)
{
	SCOPED(close_reader) struct csv_reader reader = { .input.file.fd = -1 };
	SCOPED(scoped_free) struct word_list names = { 0 };
	SCOPED(scoped_free) struct field_sources sources = { 0 };
	struct compression_choice compression = { .kind = COMPRESSION_NONE, .level = 1 };
	size_t in_place = 0;

	if (input_open(&reader.input, path, err) < 0)
		return -1;
	inputs_remove_path(path);
	if (reader.input.warning.message[0])
		return error_set(err, "%s", reader.input.warning.message);

	int status = read_row(&reader, err);

	if (status <= 0)
		return status;
	if (match_header(realigner, &reader, &names, &sources, err) < 0)
		return -1;
	while (in_place < sources.count && sources.items[in_place] == in_place)
		in_place++;
	if (in_place == reader.starts.count)
		return 0;

	struct destination *out = destination_open(path, err);

	if (!out)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(export_suffixes); i++)
		if (!strcmp(strrchr(path, '.'), strrchr(export_suffixes[i], '.')))
			compression.kind = (enum compression)i;
	destination_compress(out, compression);
	realigner->rewritten++;
	return destination_close(out, copy_rows(&reader, &names, &sources, &out->sink, err), err);
}

static int realign_table(struct realigner *realigner, struct error *err)
{
	const struct export_folder *folder = realigner->folder;
	SCOPED(scoped_free) struct word_list entries = { 0 };

	folder_list(folder, folder_entry(folder, "%s", realigner->table), &entries);
	for (size_t i = 0; i < entries.count; i++) {
		const char *path =
			folder_find_file(folder, folder_entry(folder, "%s/%s/data",
							      realigner->table, entries.items[i]));

		if (path && !strncmp(entries.items[i], "trace=", strlen("trace=")) &&
		    realign_file(realigner, path, err) < 0)
			return error_prefix(err, "cannot put the columns of %s in order", path);
	}
	return 0;
}

int realign_folder(const struct export_folder *folder, sqlite3 *columns, struct error *err)
{
	struct realigner realigner = { .folder = folder, .columns = columns };
	SCOPED(scoped_free) struct word_list tables = { 0 };

	folder_list(folder, folder->path, &tables);
	for (size_t i = 0; i < tables.count; i++) {
		realigner.table = tables.items[i];
		if (realign_table(&realigner, err) < 0)
			return -1;
	}
	if (realigner.rewritten)
		message(MESSAGE_NOTE, "put the columns of %zu older %s in the order of schema.sql",
			realigner.rewritten, realigner.rewritten == 1 ? "file" : "files");
	return 0;
}
