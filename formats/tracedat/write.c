#include "formats/tracedat/write_file.h"

#include <stdlib.h>

#include "base/limits.h"

/* A block is large enough to compress well, and small enough to keep one open for each of many
 * CPUs. */
#define BLOCK_SIZE ((size_t)128 << 10)

static int check_settings(const struct tracedat_settings *settings, struct error *err)
{
	uint32_t page_size = settings->abi.page_size;

	if (settings->version != 6 && settings->version != 7)
		return error_set(err, "cannot write trace.dat version %d, only 6 and 7",
				 settings->version);
	if (settings->version == 6 && settings->compression != COMPRESSION_NONE)
		return error_set(err, "trace.dat version 6 cannot be compressed");
	if (page_size < RING_SMALLEST_PAGE || page_size > LIMIT_PAGE_SIZE || page_size % 4)
		return error_set(err, "cannot write pages of %u bytes", page_size);
	if (settings->cpus > LIMIT_CPUS)
		return error_set(err, "%u CPUs is past the limit of %d", settings->cpus,
				 LIMIT_CPUS);
	return 0;
}

struct tracedat_writer *tracedat_writer_new(const struct tracedat_settings *settings,
					    struct error *err)
{
	if (check_settings(settings, err) < 0)
		return NULL;

	struct tracedat_writer *writer = allocate(1, sizeof(*writer));
	struct tracing_metadata nothing = { .abi = settings->abi };

	writer->settings = *settings;
	writer->codec = (struct codec){ .kind = settings->compression, .level = settings->level };
	writer->spool.fd = -1;
	writer->block = writer->options = abi_buffer(&settings->abi);
	for (size_t i = 0; i < TRACING_SECTIONS; i++)
		writer->sections[i] = abi_buffer(&settings->abi);
	tracedat_writer_instance(writer, "", settings->clock);
	if (tracedat_writer_set_metadata(writer, &nothing, err) < 0) {
		tracedat_writer_free(writer);
		return NULL;
	}
	return writer;
}

void tracedat_writer_free(struct tracedat_writer *writer)
{
	if (!writer)
		return;
	for (size_t i = 0; i < writer->instances.count; i++) {
		struct written_instance *instance = &writer->instances.items[i];

		for (size_t cpu = 0; cpu < instance->cpus.count; cpu++) {
			buffer_free(&instance->cpus.items[cpu].builder.pages);
			free(instance->cpus.items[cpu].blocks.items);
		}
		free(instance->cpus.items);
	}
	free(writer->instances.items);
	for (size_t i = 0; i < TRACING_SECTIONS; i++)
		buffer_free(&writer->sections[i]);
	buffer_free(&writer->options);
	buffer_free(&writer->block);
	file_close(&writer->spool);
	arena_free(&writer->names);
	codec_free(&writer->codec);
	free(writer);
}

int tracedat_pack_block(struct codec *codec, const void *plain, size_t size, struct buffer *out,
			struct error *err)
{
	size_t start = out->size;

	if (codec->kind == COMPRESSION_NONE)
		return codec_pack(codec, plain, size, out, err);
	buffer_put_unsigned(out, 4, 0);
	buffer_put_unsigned(out, 4, size);
	if (codec_pack(codec, plain, size, out, err) < 0)
		return -1;
	store_unsigned(out->data + start, 4, out->size - start - 8, out->swap);
	return 0;
}

int tracedat_writer_set_section(struct tracedat_writer *writer, enum tracedat_option section,
				const void *block, size_t size, struct error *err)
{
	if (section < TRACING_FIRST_SECTION || section > TRACING_LAST_SECTION)
		return error_set(err, "trace.dat has no section %u", section);

	struct buffer *stored = &writer->sections[section - TRACING_FIRST_SECTION];

	stored->size = 0;
	buffer_put(stored, block, size);
	return 0;
}

int tracedat_writer_build_section(struct tracedat_writer *writer,
				  const struct tracing_metadata *meta, enum tracedat_option section,
				  struct error *err)
{
	SCOPED(buffer_free) struct buffer plain = abi_buffer(&meta->abi);
	struct buffer *stored = &writer->sections[section - TRACING_FIRST_SECTION];

	stored->size = 0;
	tracing_put_section(&plain, meta, section);
	return tracedat_pack_block(&writer->codec, plain.data, plain.size, stored, err);
}

int tracedat_writer_set_metadata(struct tracedat_writer *writer,
				 const struct tracing_metadata *meta, struct error *err)
{
	for (int id = TRACING_FIRST_SECTION; id <= TRACING_LAST_SECTION; id++)
		if (tracedat_writer_build_section(writer, meta, id, err) < 0)
			return -1;
	return 0;
}

void tracedat_writer_add_option(struct tracedat_writer *writer, uint16_t id, const void *body,
				size_t size)
{
	buffer_put_unsigned(&writer->options, 2, id);
	buffer_put_unsigned(&writer->options, 4, size);
	buffer_put(&writer->options, body, size);
}

int tracedat_writer_instance(struct tracedat_writer *writer, const char *name, const char *clock)
{
	for (size_t i = 0; i < writer->instances.count; i++)
		if (!strcmp(writer->instances.items[i].name, name))
			return (int)i;

	struct written_instance *instance = array_push(&writer->instances);

	instance->name = arena_strdup(&writer->names, name);
	instance->clock = arena_strdup(&writer->names, clock);
	return (int)writer->instances.count - 1;
}

static struct written_cpu *find_cpu(struct tracedat_writer *writer, int number, uint32_t cpu,
				    struct error *err)
{
	struct written_instance *instance = &writer->instances.items[number];
	const struct trace_abi *abi = &writer->settings.abi;

	if (cpu < instance->cpus.count)
		return &instance->cpus.items[cpu];
	if (cpu >= LIMIT_CPUS) {
		error_format(err, "CPU %u is past the limit of %d", cpu, LIMIT_CPUS);
		return NULL;
	}
	while (instance->cpus.count <= cpu)
		array_push(&instance->cpus)->builder =
			(struct page_builder){ .abi = *abi, .pages = abi_buffer(abi) };
	writer->settings.cpus = MAX(writer->settings.cpus, cpu + 1);
	return &instance->cpus.items[cpu];
}

/* Moves the pages built so far to the temporary file. */
static int spool_pages(struct tracedat_writer *writer, struct written_cpu *cpu, struct error *err)
{
	struct buffer *pages = &cpu->builder.pages, *block = &writer->block;
	uint64_t offset = writer->spool.size;

	page_builder_close(&cpu->builder);
	if (!pages->size)
		return 0;
	if (writer->spool.fd < 0 && file_open_temporary(&writer->spool, err) < 0)
		return -1;
	block->size = 0;
	if (tracedat_pack_block(&writer->codec, pages->data, pages->size, block, err) < 0 ||
	    file_append(&writer->spool, block->data, block->size, err) < 0)
		return -1;
	pages->size = 0;
	*array_push(&cpu->blocks) = (struct stored_block){ &writer->spool, offset, block->size };
	return 0;
}

int tracedat_writer_add_event(struct tracedat_writer *writer, int instance, uint32_t cpu,
			      uint64_t time, const void *payload, size_t size, struct error *err)
{
	struct written_cpu *target = find_cpu(writer, instance, cpu, err);

	if (!target)
		return -1;
	if (target->builder.pages.size >= BLOCK_SIZE &&
	    !page_builder_fits(&target->builder, time, size) &&
	    spool_pages(writer, target, err) < 0)
		return -1;
	return page_builder_add(&target->builder, time, payload, size, err);
}

int tracedat_writer_add_loss(struct tracedat_writer *writer, int instance, uint32_t cpu,
			     uint64_t time, int64_t count, struct error *err)
{
	struct written_cpu *target = find_cpu(writer, instance, cpu, err);

	if (!target)
		return -1;
	if (target->builder.pages.size >= BLOCK_SIZE && spool_pages(writer, target, err) < 0)
		return -1;
	page_builder_add_loss(&target->builder, time, count);
	return 0;
}

int tracedat_writer_add_pages(struct tracedat_writer *writer, int instance, uint32_t cpu,
			      const struct file *file, uint64_t offset, uint32_t size,
			      struct error *err)
{
	struct written_cpu *target = find_cpu(writer, instance, cpu, err);

	if (!target || spool_pages(writer, target, err) < 0)
		return -1;
	*array_push(&target->blocks) = (struct stored_block){ file, offset, size };
	return 0;
}

int tracedat_writer_finish(struct tracedat_writer *writer, int fd, struct error *err)
{
	for (size_t i = 0; i < writer->instances.count; i++) {
		struct written_instance *instance = &writer->instances.items[i];

		for (size_t cpu = 0; cpu < instance->cpus.count; cpu++)
			if (spool_pages(writer, &instance->cpus.items[cpu], err) < 0)
				return -1;
	}
	writer->settings.cpus = MAX(writer->settings.cpus, 1);
	return tracedat_write_file(writer, fd, err);
}
