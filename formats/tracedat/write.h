/*
 * Writes a trace.dat. The format keeps each CPU's data in one piece, so pages wait in a temporary
 * file, and nothing is written until tracedat_writer_finish(). Calls may come in any order.
 */
#pragma once

#include "base/files/codec.h"
#include "base/files/file.h"
#include "formats/tracedat/write_metadata.h"

struct tracedat_settings {
	struct trace_abi abi;
	int version;		      /* 6 or 7 */
	enum compression compression; /* version 7 only */
	int level;		      /* 0 for the library's default */
	uint32_t cpus;		      /* raised to cover every CPU that has data */
	const char *clock;	      /* of the top instance */
};

/* Every file has the top instance. */
#define TRACEDAT_TOP 0

struct tracedat_writer;

/* Gives NULL after a failure. */
struct tracedat_writer *tracedat_writer_new(const struct tracedat_settings *settings,
					    struct error *err);
void tracedat_writer_free(struct tracedat_writer *writer);

int tracedat_writer_set_metadata(struct tracedat_writer *writer,
				 const struct tracing_metadata *meta, struct error *err);
/* Does the same for one section, from TRACING_FIRST_SECTION to TRACING_LAST_SECTION. */
int tracedat_writer_build_section(struct tracedat_writer *writer,
				  const struct tracing_metadata *meta, enum tracedat_option section,
				  struct error *err);
void tracedat_writer_add_option(struct tracedat_writer *writer, uint16_t id, const void *body,
				size_t size);
/* Gives the number of the instance called @name, which is added if it is new. */
int tracedat_writer_instance(struct tracedat_writer *writer, const char *name, const char *clock);

/* Adds one tracepoint hit. The payload starts with the common fields, which hold the tid. */
int tracedat_writer_add_event(struct tracedat_writer *writer, int instance, uint32_t cpu,
			      uint64_t time, const void *payload, size_t size, struct error *err);
/* Events were lost just before @time. @count may be NO_VALUE. */
int tracedat_writer_add_loss(struct tracedat_writer *writer, int instance, uint32_t cpu,
			     uint64_t time, int64_t count, struct error *err);

/*
 * A block is a section's body or a row of whole raw pages, in the form that the file stores: as
 * it is, or compressed behind its two sizes. This appends one to an abi_buffer().
 */
int tracedat_pack_block(struct codec *codec, const void *plain, size_t size, struct buffer *out,
			struct error *err);
/* Replaces one section of the metadata by a block. */
int tracedat_writer_set_section(struct tracedat_writer *writer, enum tracedat_option section,
				const void *block, size_t size, struct error *err);
/* Adds a block of raw pages where it lies. @file must stay open until the writer has finished. */
int tracedat_writer_add_pages(struct tracedat_writer *writer, int instance, uint32_t cpu,
			      const struct file *file, uint64_t offset, uint32_t size,
			      struct error *err);

/* Writes the file from start to end, so @fd may be a pipe. */
int tracedat_writer_finish(struct tracedat_writer *writer, int fd, struct error *err);
