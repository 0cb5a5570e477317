/* Reads both layouts: version 6 has its parts in a fixed order, and version 7 links sections. */
#include <inttypes.h>
#include <sys/mman.h>

#include "formats/tracedat/read.h"
#include "formats/tracing_data.h"

#define MOST_OPTION_SECTIONS 4096
#define LONGEST_CLOCK_LIST 1024

int tracedat_read_u32(const struct tracedat_file *dat, uint64_t offset, uint32_t *value,
		      struct error *err)
{
	if (file_read(dat->file, offset, value, sizeof(*value), err) < 0)
		return -1;
	*value = load_u32(value, dat->swap);
	return 0;
}

int tracedat_read_section_header(const struct tracedat_file *dat, uint64_t offset,
				 struct tracedat_section *section, struct error *err)
{
	uint8_t header[TRACEDAT_SECTION_HEADER_SIZE];

	if (file_read(dat->file, offset, header, sizeof(header), err) < 0)
		return -1;
	*section = (struct tracedat_section){
		.id = load_u16(header, dat->swap),
		.compressed = load_u16(header + 2, dat->swap) & TRACEDAT_SECTION_COMPRESSED,
		.has_title = load_u32(header + 4, dat->swap),
		.offset = offset,
		.body = offset + sizeof(header),
		.size = load_u64(header + 8, dat->swap),
	};
	return 0;
}

void tracedat_unpacker_free(struct tracedat_unpacker *unpacker)
{
	codec_free(&unpacker->codec);
	buffer_free(&unpacker->packed);
}

int tracedat_read_packed(const struct tracedat_file *dat, struct tracedat_unpacker *unpacker,
			 uint64_t *offset, uint32_t limit, struct buffer *plain, struct error *err)
{
	uint64_t start = *offset;
	uint8_t sizes[8];

	if (file_read(dat->file, start, sizes, sizeof(sizes), err) < 0)
		return -1;

	uint32_t packed_size = load_u32(sizes, dat->swap),
		 plain_size = load_u32(sizes + 4, dat->swap);

	/* The checks come in this order so that junk in place of the sizes counts as damage. */
	if (!packed_size)
		return error_set(err, "offset %" PRIu64 ": compressed data of 0 bytes", start);
	if (file_read_block(dat->file, start + 8, packed_size, &unpacker->packed, err) < 0)
		return -1;
	if (plain_size > limit)
		return error_limit(err,
				   "offset %" PRIu64 ": %" PRIu32
				   " bytes unpacked is past the limit of %" PRIu32,
				   start, plain_size, limit);
	buffer_reset_to(plain, plain_size);
	*offset += 8 + (uint64_t)packed_size;
	unpacker->codec.kind = dat->compression;
	if (codec_unpack(&unpacker->codec, unpacker->packed.data, packed_size, plain->data,
			 plain_size, err) < 0)
		return error_prefix(err, "offset %" PRIu64, start);
	return 0;
}

/* Reads the section of kind @id at @offset into @block, and points @cur at it. */
static int read_section(const struct tracedat_file *dat, uint64_t offset, uint16_t id,
			struct buffer *block, struct cursor *cur, struct error *err)
{
	SCOPED(tracedat_unpacker_free) struct tracedat_unpacker unpacker = { 0 };
	struct tracedat_section section;

	if (tracedat_read_section_header(dat, offset, &section, err) < 0)
		return -1;
	if (section.id != id)
		return error_set(err, "offset %" PRIu64 ": a section of kind %u, not %u", offset,
				 section.id, id);
	offset = section.body;

	int status = section.compressed
			     ? tracedat_read_packed(dat, &unpacker, &offset, LIMIT_SECTION_SIZE,
						    block, err)
			     : file_read_block(dat->file, offset, section.size, block, err);

	*cur = cursor_over(block->data, block->size, section.body, dat->swap);
	return status;
}

/* Reads options up to the closing one. In version 7 that holds the next section's offset. */
static int read_options(struct tracedat_file *dat, struct cursor *cur, uint64_t *next,
			struct error *err)
{
	for (;;) {
		uint64_t offset = cursor_offset(cur);
		uint16_t id = cursor_u16(cur);
		bool bare_end = id == TRACEDAT_OPTION_DONE && dat->version < 7;
		struct cursor body = cursor_slice(cur, bare_end ? 0 : cursor_u32(cur));

		if (cursor_check(cur, "option", err) < 0)
			return -1;
		if (id == TRACEDAT_OPTION_DONE) {
			*next = cursor_u64(&body);
			return 0;
		}
		if (tracedat_read_option(dat, id, &body, err) < 0)
			return error_prefix(err, "option at offset %" PRIu64, offset);
	}
}

static int read_option_chain(struct tracedat_file *dat, uint64_t next, struct error *err)
{
	SCOPED(buffer_free) struct buffer block = { 0 };
	uint64_t seen[MOST_OPTION_SECTIONS];
	struct cursor cur;

	for (size_t count = 0; next; count++) {
		if (count == ARRAY_SIZE(seen))
			return error_limit(err, "more option sections than the limit of %zu",
					   count);
		for (size_t i = 0; i < count; i++)
			if (seen[i] == next)
				return error_set(err, "offset %" PRIu64 ": the options form a loop",
						 next);
		seen[count] = next;
		if (read_section(dat, next, TRACEDAT_OPTION_DONE, &block, &cur, err) < 0)
			return error_prefix(err, "options");
		if (read_options(dat, &cur, &next, err) < 0)
			return -1;
	}
	return 0;
}

static int read_metadata(struct tracedat_file *dat, struct error *err)
{
	static const struct {
		uint16_t id;
		const char *name;
		int (*read)(struct trace *trace, struct cursor *cur, struct error *err);
	} sections[] = {
		{ TRACEDAT_OPTION_HEADER_INFO, "page header", tracing_data_read_headers },
		{ TRACEDAT_OPTION_FTRACE_EVENTS, "ftrace formats",
		  tracing_data_read_ftrace_formats },
		{ TRACEDAT_OPTION_EVENT_FORMATS, "formats", tracing_data_read_event_formats },
		{ TRACEDAT_OPTION_PRINTK, "printk formats", tracing_data_read_printk },
		{ TRACEDAT_OPTION_CMDLINES, "task names", tracing_data_read_comms },
	};
	SCOPED(buffer_free) struct buffer block = { 0 };
	struct cursor cur;

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		uint64_t offset = dat->section_offsets[sections[i].id];

		if (!offset || (read_section(dat, offset, sections[i].id, &block, &cur, err) == 0 &&
				sections[i].read(dat->trace, &cur, err) == 0))
			continue;
		error_format_prefix(err, "%s", sections[i].name);
		if (trace_damage(dat->trace, err) < 0)
			return -1;
	}
	return 0;
}

/* The options list all else, and come last. Without them the sections are found by walking. */
static int read_sections(struct tracedat_file *dat, uint64_t first, uint64_t options,
			 struct error *err)
{
	if (!options)
		error_format(err, "offset %" PRIu64 ": no options, so the writer did not finish",
			     first - 8);
	else if (read_option_chain(dat, options, err) == 0)
		return read_metadata(dat, err) < 0 ? -1 : tracedat_check_end(dat, first, err);

	struct error cause = *err;

	if (trace_damage(dat->trace, err) < 0)
		return -1;
	tracedat_find_metadata(dat, first);
	if (read_metadata(dat, err) < 0 || tracedat_find_buffers(dat, first, err) < 0)
		return -1;
	if (dat->streams.count)
		return 0;
	*err = cause;
	return error_prefix(err, "cut short or damaged, and no CPU's events were found");
}

static int read_version_7(struct tracedat_file *dat, struct cursor *cur, struct error *err)
{
	uint64_t offset = cursor_offset(cur);
	const char *compression = cursor_string(cur);

	cursor_string(cur); /* the compressor's version */

	uint64_t options = cursor_u64(cur);

	if (cursor_check(cur, "file header", err) < 0)
		return -1;
	if (!compression_from_name(compression, &dat->compression))
		return error_set(err, "offset %" PRIu64 ": unknown compression \"%.20s\"", offset,
				 compression);
	return read_sections(dat, cursor_offset(cur), options, err);
}

static bool take_tag(struct cursor *cur, const char *tag)
{
	if (cursor_left(cur) < TRACEDAT_TAG_SIZE ||
	    memcmp(cur->data + cur->pos, tag, TRACEDAT_TAG_SIZE) != 0)
		return false;
	return cursor_bytes(cur, TRACEDAT_TAG_SIZE) != NULL;
}

/* The table is a tag, each CPU's offset and size, and perhaps the list of clocks. */
static int read_cpu_table(struct tracedat_file *dat, struct tracedat_instance *instance,
			  uint32_t cpus, struct error *err)
{
	SCOPED(buffer_free) struct buffer block = { 0 };
	uint64_t offset = instance->table_offset, size = TRACEDAT_TAG_SIZE + (uint64_t)cpus * 16;
	uint64_t left = dat->file->size - MIN(offset, dat->file->size);

	if (file_read_block(dat->file, offset, MAX(size, MIN(left, size + 8 + LONGEST_CLOCK_LIST)),
			    &block, err) < 0)
		return error_prefix(err, "table of CPUs");

	struct cursor cur = cursor_over(block.data, block.size, offset, dat->swap);

	if (!take_tag(&cur, "flyrecord"))
		return error_set(err, "offset %" PRIu64 ": no table of CPUs", offset);
	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		uint64_t data = cursor_u64(&cur), data_size = cursor_u64(&cur);

		if (tracedat_add_stream(dat, instance, cpu, data, data_size, err) < 0)
			return -1;
	}

	struct cursor clocks = cursor_slice(&cur, cursor_u64(&cur));

	instance->clock = tracedat_active_clock(dat, &clocks);
	return 0;
}

static int read_version_6(struct tracedat_file *dat, struct cursor *cur, struct error *err)
{
	struct trace *trace = dat->trace;
	struct tracedat_instance *top = tracedat_add_instance(dat, "", trace->info.page_size, err);
	struct cursor kallsyms;
	uint64_t unused;

	if (!top || tracing_data_read_blocks(trace, cur, &kallsyms, err) < 0 ||
	    tracing_data_read_comms(trace, cur, err) < 0)
		return -1;
	dat->kallsyms_offset = kallsyms.file_offset;
	dat->kallsyms_size = kallsyms.size;

	uint32_t cpus = trace->info.cpu_count = cursor_u32(cur);

	if (cursor_check(cur, "CPU count", err) < 0)
		return -1;
	if (cpus > LIMIT_CPUS)
		return error_limit(err,
				   "offset %" PRIu64 ": %" PRIu32 " CPUs is past the limit of %d",
				   cursor_offset(cur) - 4, cpus, LIMIT_CPUS);
	if (take_tag(cur, "options  ") && read_options(dat, cur, &unused, err) < 0)
		return -1;
	if (take_tag(cur, "latency  ")) {
		dat->text_offset = cursor_offset(cur);
		return 0;
	}
	top->table_offset = cursor_offset(cur);
	/* The file is still of use without any instance but the top one. */
	for (size_t i = 0; i < dat->instances.count; i++)
		if (read_cpu_table(dat, dat->instances.items[i], cpus, err) < 0 &&
		    (!i || trace_damage(trace, err) < 0))
			return -1;
	return 0;
}

static int read_any_version(struct tracedat_file *dat, struct cursor *cur, struct error *err)
{
	const char *version;

	if (tracing_data_read_start(dat->trace, cur, &version, err) < 0)
		return -1;
	dat->swap = cur->swap;
	if (strcmp(version, "6") != 0 && strcmp(version, "7") != 0)
		return error_set(err,
				 "offset %d: trace.dat version \"%.10s\"; only 6 and 7 are known",
				 TRACEDAT_MAGIC_SIZE, version);
	dat->version = *version - '0';
	return dat->version == 6 ? read_version_6(dat, cur, err) : read_version_7(dat, cur, err);
}

int tracedat_read_header(struct tracedat_file *dat, struct error *err)
{
	/* A version 6 header has no stated size, and most of it (the symbols) is only skipped. */
	size_t size = size_within(dat->file->size, LIMIT_HEADER_SIZE);
	void *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, dat->file->fd, 0);

	if (start == MAP_FAILED)
		return error_errno(err, "cannot map the header");

	struct cursor cur = cursor_over(start, size, 0, false);
	int status = read_any_version(dat, &cur, err);

	munmap(start, size);
	if (status < 0 && cur.failed && size < dat->file->size)
		return error_prefix(err, "the header is damaged, or past the limit of %u MiB",
				    LIMIT_HEADER_SIZE >> 20);
	return status;
}

int tracedat_read_modules(struct tracedat_file *dat, struct buffer *text, struct error *err)
{
	uint64_t offset = dat->section_offsets[TRACEDAT_OPTION_MODULES];
	struct cursor cur;

	if (offset && read_section(dat, offset, TRACEDAT_OPTION_MODULES, text, &cur, err) < 0)
		return -1;
	/* The format's manual puts a 64-bit size before the text, but trace-cmd writes none. */
	if (text->size >= 8 && memchr(text->data, 0, 8))
		memset(text->data, '\n', 8);
	return 0;
}

int tracedat_read_kallsyms(const struct tracedat_file *dat, struct buffer *text, struct error *err)
{
	uint64_t offset = dat->section_offsets[TRACEDAT_OPTION_KALLSYMS];
	struct cursor cur;

	if (!offset)
		return file_read_block(dat->file, dat->kallsyms_offset, dat->kallsyms_size, text,
				       err);
	if (read_section(dat, offset, TRACEDAT_OPTION_KALLSYMS, text, &cur, err) < 0)
		return -1;

	uint32_t size = cursor_u32(&cur);

	if (!cursor_bytes(&cur, size))
		return cursor_check(&cur, "text", err);
	/* Blank lines are harmless, and cheaper than moving megabytes. */
	memset(text->data, '\n', 4);
	text->size = 4 + (size_t)size;
	return 0;
}
