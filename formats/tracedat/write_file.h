/* The trace.dat writer's state, which write.c gathers and write_file.c lays out. */
#pragma once

#include "base/containers/arena.h"
#include "formats/tracedat/write.h"
#include "formats/tracedat/write_page.h"

#define TRACING_SECTIONS (TRACING_LAST_SECTION - TRACING_FIRST_SECTION + 1)

struct stored_block {
	const struct file *file;
	uint64_t offset;
	size_t size;
};

struct written_cpu {
	struct page_builder builder;
	ARRAY(struct stored_block) blocks;
	uint64_t offset, size; /* in the output */
};

struct written_instance {
	const char *name;
	const char *clock;
	ARRAY(struct written_cpu) cpus;
	uint64_t offset, end; /* in the output */
};

struct tracedat_writer {
	struct tracedat_settings settings;
	struct codec codec;
	struct arena names;
	struct file spool;
	struct buffer block;
	struct buffer sections[TRACING_SECTIONS];
	uint64_t section_offsets[TRACING_SECTIONS];
	struct buffer options;
	ARRAY(struct written_instance) instances;
};

int tracedat_write_file(struct tracedat_writer *writer, int fd, struct error *err);
