/* Reads the header of a perf.data, and in file mode the tables that it points to. */
#include <inttypes.h>

#include "formats/perf/read.h"

#define HEADER_SIZE_WITHOUT_FEATURES 72
#define SECTION_ENTRY_SIZE 16

static int read_attr_entry(struct perf_file *perf, struct cursor *entry, struct error *err)
{
	SCOPED(buffer_free) struct buffer block = { 0 };
	struct cursor stored = cursor_slice(entry, cursor_left(entry) - SECTION_ENTRY_SIZE);
	uint64_t offset = cursor_u64(entry), size = cursor_u64(entry);
	struct perf_attr *attr = perf_add_attr(perf, &stored, err);

	if (!attr)
		return -1;
	if (file_read_block(&perf->files.items[0], offset, size, &block, err) < 0)
		return error_prefix(err, "event ids");

	struct cursor ids = cursor_over(block.data, block.size, offset, perf->swap);

	perf_add_ids(perf, attr, &ids);
	return 0;
}

static int read_attr_table(struct perf_file *perf, uint64_t offset, uint64_t size,
			   uint64_t entry_size, struct error *err)
{
	SCOPED(buffer_free) struct buffer table = { 0 };

	if (entry_size <= SECTION_ENTRY_SIZE || entry_size > size)
		return error_set(err,
				 "offset 16: %" PRIu64
				 " bytes for each event attribute, of %" PRIu64 " in all",
				 entry_size, size);
	if (file_read_block(&perf->files.items[0], offset, size, &table, err) < 0)
		return error_prefix(err, "event attributes");
	for (size_t at = 0; table.size - at >= entry_size; at += (size_t)entry_size) {
		struct cursor entry =
			cursor_over(table.data + at, (size_t)entry_size, offset + at, perf->swap);

		if (read_attr_entry(perf, &entry, err) < 0)
			return -1;
	}
	return 0;
}

/* The bitmap is made of the writer's longs. */
static bool has_feature(const uint8_t *bitmap, unsigned long_size, bool swap, unsigned feature)
{
	unsigned bits = long_size * 8;
	uint64_t word = load_unsigned(bitmap + feature / bits * long_size, long_size, swap);

	return word >> feature % bits & 1;
}

static int read_feature_table(struct perf_file *perf, const uint8_t *bitmap, struct error *err)
{
	/* Every perf sets the host name's bit, which shows the size of its long. */
	bool is_32_bit = !has_feature(bitmap, 8, perf->swap, PERF_FEATURE_HOSTNAME) &&
			 has_feature(bitmap, 4, perf->swap, PERF_FEATURE_HOSTNAME);
	const struct file *file = &perf->files.items[0];
	uint64_t entry_offset = perf->data_end;

	for (unsigned feature = 0; feature < PERF_FEATURE_BITS; feature++) {
		uint8_t entry[SECTION_ENTRY_SIZE];

		if (!has_feature(bitmap, is_32_bit ? 4 : 8, perf->swap, feature))
			continue;
		if (file_read(file, entry_offset, entry, sizeof(entry), err) < 0) {
			error_format_prefix(err, "table of features");
			return trace_damage(perf->trace, err);
		}
		entry_offset += sizeof(entry);
		if (perf_read_feature_at(perf, feature, file, load_u64(entry, perf->swap),
					 load_u64(entry + 8, perf->swap), err) == 0)
			continue;
		error_format_prefix(err, "feature %u", feature);
		if (trace_damage(perf->trace, err) < 0)
			return -1;
	}
	return 0;
}

int perf_read_header(struct perf_file *perf, struct error *err)
{
	const struct input *input = perf->trace->input;
	bool big_endian = input->head[0] != 'P';

	/* The first version's magic is text, so only its header size shows the byte order. */
	if (!memcmp(input->head, "PERFFILE", 8) && input->head_size >= 16)
		big_endian = input->head[15] != 0;
	perf->swap = big_endian != HOST_BIG_ENDIAN;
	perf->trace->info.big_endian = big_endian;
	perf->trace->type_table.swap = perf->swap;
	perf->data_end = input->file.size;

	struct cursor cur = cursor_over(input->head, input->head_size, 0, perf->swap);

	cursor_bytes(&cur, 8);

	uint64_t header_size = cursor_u64(&cur);

	if (header_size == PERF_PIPE_HEADER_SIZE) {
		perf->is_pipe = true;
		perf->data_offset = header_size;
		return 0;
	}

	uint64_t attr_size = cursor_u64(&cur);
	uint64_t attrs_offset = cursor_u64(&cur), attrs_size = cursor_u64(&cur);
	uint64_t data_offset = cursor_u64(&cur), data_size = cursor_u64(&cur);

	cursor_bytes(&cur, SECTION_ENTRY_SIZE);

	const uint8_t *bitmap = header_size >= PERF_FILE_HEADER_SIZE
					? cursor_bytes(&cur, PERF_FEATURE_BITS / 8)
					: NULL;

	if (cursor_check(&cur, "file header", err) < 0)
		return -1;
	if (header_size < HEADER_SIZE_WITHOUT_FEATURES || header_size > INPUT_HEAD_SIZE)
		return error_set(err, "offset 8: a file header of %" PRIu64 " bytes", header_size);
	if (read_attr_table(perf, attrs_offset, attrs_size, attr_size, err) < 0)
		return -1;
	if (data_offset > input->file.size)
		return error_set(err,
				 "offset 40: the data starts at %" PRIu64
				 ", but the file ends at %" PRIu64,
				 data_offset, input->file.size);
	perf->data_offset = data_offset;
	if (!data_size || data_size > input->file.size - data_offset) {
		perf->is_unfinished = true;
		if (data_size)
			error_format(err,
				     "offset %" PRIu64 ": the file is cut short, in its %" PRIu64
				     " bytes of data",
				     input->file.size, data_size);
		else
			error_format(
				err,
				"offset 48: the data size is 0, so perf record did not finish");
		return trace_damage(perf->trace, err);
	}
	perf->data_end = data_offset + data_size;
	return bitmap ? read_feature_table(perf, bitmap, err) : 0;
}
