/*
 * Lays a trace.dat out. The layout is walked twice: once without output, to learn every offset, and
 * once to write. All metadata comes before the data, so a file cut short still describes itself.
 */
#include "formats/tracedat/write_file.h"

#include <zlib.h>
#include <zstd.h>

#include "base/files/file.h"

struct file_layout {
	struct tracedat_writer *writer;
	int fd;		     /* -1 while measuring */
	struct buffer bytes; /* not yet written */
	uint64_t written;
	uint64_t options_offset;
	struct buffer titles; /* of the sections, for the strings section */
};

static uint64_t position(const struct file_layout *out)
{
	return out->written + out->bytes.size;
}

static bool compressed(const struct file_layout *out)
{
	return out->writer->codec.kind != COMPRESSION_NONE;
}

static int flush(struct file_layout *out, struct error *err)
{
	if (out->fd >= 0 && write_all(out->fd, out->bytes.data, out->bytes.size, err) < 0)
		return -1;
	out->written += out->bytes.size;
	out->bytes.size = 0;
	return 0;
}

/* Makes room for a size that is known only once what follows it has been put. */
static size_t open_size(struct buffer *bytes, size_t width)
{
	buffer_put_unsigned(bytes, width, 0);
	return bytes->size;
}

static void close_size(struct buffer *bytes, size_t width, size_t start)
{
	store_unsigned(bytes->data + start - width, width, bytes->size - start, bytes->swap);
}

static size_t open_option(struct buffer *bytes, enum tracedat_option id)
{
	buffer_put_unsigned(bytes, 2, id);
	return open_size(bytes, 4);
}

static void put_number_option(struct buffer *bytes, enum tracedat_option id, size_t width,
			      uint64_t value)
{
	buffer_put_unsigned(bytes, 2, id);
	buffer_put_unsigned(bytes, 4, width);
	buffer_put_unsigned(bytes, width, value);
}

static void put_shared_options(struct file_layout *out)
{
	const struct tracedat_writer *writer = out->writer;
	size_t start = open_option(&out->bytes, TRACEDAT_OPTION_TRACECLOCK);

	buffer_printf(&out->bytes, "[%s]\n%c", writer->instances.items[TRACEDAT_TOP].clock, '\0');
	close_size(&out->bytes, 4, start);
	buffer_put(&out->bytes, writer->options.data, writer->options.size);
}

static int put_cpu(struct file_layout *out, struct written_cpu *cpu, struct error *err)
{
	uint32_t page_size = out->writer->settings.abi.page_size;

	/* Readers map plain pages straight from the file. */
	if (!compressed(out))
		buffer_put_repeated(&out->bytes, 0,
				    (size_t)((page_size - position(out) % page_size) % page_size));
	cpu->offset = position(out);
	if (compressed(out))
		buffer_put_unsigned(&out->bytes, 4, cpu->blocks.count);
	if (flush(out, err) < 0)
		return -1;
	for (size_t i = 0; i < cpu->blocks.count; i++) {
		const struct stored_block *block = &cpu->blocks.items[i];

		if (out->fd >= 0 &&
		    file_copy(block->file, block->offset, block->size, out->fd, err) < 0)
			return -1;
		out->written += block->size;
	}
	cpu->size = position(out) - cpu->offset;
	return 0;
}

static int put_cpus(struct file_layout *out, struct written_instance *instance, struct error *err)
{
	for (size_t i = 0; i < instance->cpus.count; i++)
		if (instance->cpus.items[i].blocks.count &&
		    put_cpu(out, &instance->cpus.items[i], err) < 0)
			return -1;
	instance->end = position(out);
	return 0;
}

static void put_v6_cpu_table(struct file_layout *out, struct written_instance *instance)
{
	instance->offset = position(out);
	buffer_put_string(&out->bytes, "flyrecord");
	for (size_t i = 0; i < out->writer->settings.cpus; i++) {
		bool used = i < instance->cpus.count && instance->cpus.items[i].size;

		buffer_put_unsigned(&out->bytes, 8,
				    used ? instance->cpus.items[i].offset : instance->end);
		buffer_put_unsigned(&out->bytes, 8, used ? instance->cpus.items[i].size : 0);
	}

	size_t start = open_size(&out->bytes, 8);

	buffer_printf(&out->bytes, "[%s]", instance->clock);
	close_size(&out->bytes, 8, start);
}

static int put_v6(struct file_layout *out, struct error *err)
{
	struct tracedat_writer *writer = out->writer;
	struct buffer *bytes = &out->bytes;

	tracing_put_start(bytes, &writer->settings.abi, "6");
	for (size_t i = 0; i < TRACING_SECTIONS; i++)
		buffer_put(bytes, writer->sections[i].data, writer->sections[i].size);
	buffer_put_unsigned(bytes, 4, writer->settings.cpus);
	buffer_put_string(bytes, "options  ");
	put_shared_options(out);
	for (size_t i = TRACEDAT_TOP + 1; i < writer->instances.count; i++) {
		size_t start = open_option(bytes, TRACEDAT_OPTION_BUFFER);

		buffer_put_unsigned(bytes, 8, writer->instances.items[i].offset);
		buffer_put_string(bytes, writer->instances.items[i].name);
		close_size(bytes, 4, start);
	}
	buffer_put_unsigned(bytes, 2, TRACEDAT_OPTION_DONE);
	for (size_t i = 0; i < writer->instances.count; i++) {
		put_v6_cpu_table(out, &writer->instances.items[i]);
		if (put_cpus(out, &writer->instances.items[i], err) < 0)
			return -1;
	}
	return flush(out, err);
}

/* Puts a section's header, up to its size. */
static void put_section_start(struct file_layout *out, enum tracedat_option id, bool packed,
			      const char *title)
{
	buffer_put_unsigned(&out->bytes, 2, id);
	buffer_put_unsigned(&out->bytes, 2, packed ? TRACEDAT_SECTION_COMPRESSED : 0);
	buffer_put_unsigned(&out->bytes, 4, out->titles.size);
	buffer_put_string(&out->titles, title);
}

static void put_v7_buffer_option(struct file_layout *out, const struct written_instance *instance)
{
	struct buffer *bytes = &out->bytes;
	size_t start = open_option(bytes, TRACEDAT_OPTION_BUFFER);
	uint32_t used = 0;

	for (size_t i = 0; i < instance->cpus.count; i++)
		used += instance->cpus.items[i].blocks.count > 0;
	buffer_put_unsigned(bytes, 8, instance->offset);
	buffer_put_string(bytes, instance->name);
	buffer_put_string(bytes, instance->clock);
	buffer_put_unsigned(bytes, 4, out->writer->settings.abi.page_size);
	buffer_put_unsigned(bytes, 4, used);
	for (size_t i = 0; i < instance->cpus.count; i++) {
		if (instance->cpus.items[i].blocks.count) {
			buffer_put_unsigned(bytes, 4, i);
			buffer_put_unsigned(bytes, 8, instance->cpus.items[i].offset);
			buffer_put_unsigned(bytes, 8, instance->cpus.items[i].size);
		}
	}
	close_size(bytes, 4, start);
}

static void put_v7_options(struct file_layout *out)
{
	const struct tracedat_writer *writer = out->writer;

	out->options_offset = position(out);
	put_section_start(out, TRACEDAT_OPTION_DONE, false, "options");

	size_t start = open_size(&out->bytes, 8);

	for (int i = 0; i < TRACING_SECTIONS; i++)
		put_number_option(&out->bytes, TRACING_FIRST_SECTION + i, 8,
				  writer->section_offsets[i]);
	put_number_option(&out->bytes, TRACEDAT_OPTION_CPUCOUNT, 4, writer->settings.cpus);
	put_shared_options(out);
	for (size_t i = 0; i < writer->instances.count; i++)
		put_v7_buffer_option(out, &writer->instances.items[i]);
	put_number_option(&out->bytes, TRACEDAT_OPTION_DONE, 8, 0);
	close_size(&out->bytes, 8, start);
}

static int put_v7(struct file_layout *out, struct error *err)
{
	static const char *const titles[TRACING_SECTIONS] = {
		"headers", "ftrace events", "events format", "kallsyms", "printk", "command lines",
	};
	static const char *const library_versions[] = {
		[COMPRESSION_NONE] = "",
		[COMPRESSION_ZLIB] = ZLIB_VERSION,
		[COMPRESSION_ZSTD] = ZSTD_VERSION_STRING,
	};
	struct tracedat_writer *writer = out->writer;
	struct buffer *bytes = &out->bytes;

	tracing_put_start(bytes, &writer->settings.abi, "7");
	buffer_put_string(bytes, compression_name(writer->codec.kind));
	buffer_put_string(bytes, library_versions[writer->codec.kind]);
	buffer_put_unsigned(bytes, 8, out->options_offset);
	for (int i = 0; i < TRACING_SECTIONS; i++) {
		writer->section_offsets[i] = position(out);
		put_section_start(out, TRACING_FIRST_SECTION + i, compressed(out), titles[i]);
		buffer_put_unsigned(bytes, 8, writer->sections[i].size);
		buffer_put(bytes, writer->sections[i].data, writer->sections[i].size);
	}
	put_v7_options(out);
	for (size_t i = 0; i < writer->instances.count; i++) {
		struct written_instance *instance = &writer->instances.items[i];

		instance->offset = position(out);
		put_section_start(out, TRACEDAT_OPTION_BUFFER, compressed(out), "flyrecord");
		buffer_put_unsigned(
			bytes, 8, instance->end - instance->offset - TRACEDAT_SECTION_HEADER_SIZE);
		if (put_cpus(out, instance, err) < 0)
			return -1;
	}
	put_section_start(out, TRACEDAT_OPTION_STRINGS, false, "strings");
	buffer_put_unsigned(bytes, 8, out->titles.size);
	buffer_put(bytes, out->titles.data, out->titles.size);
	return flush(out, err);
}

int tracedat_write_file(struct tracedat_writer *writer, int fd, struct error *err)
{
	struct file_layout out = { .writer = writer, .bytes = abi_buffer(&writer->settings.abi) };
	int status = 0;

	for (int pass = 0; pass < 2 && !status; pass++) {
		out.fd = pass ? fd : -1;
		out.written = out.titles.size = 0;
		status = writer->settings.version == 6 ? put_v6(&out, err) : put_v7(&out, err);
	}
	buffer_free(&out.bytes);
	buffer_free(&out.titles);
	return status;
}
