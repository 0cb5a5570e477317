/*
 * Builds all of a perf.data but its records. A file is perf_put_head(), the records, and then
 * perf_put_tail(). A pipe is perf_put_pipe_head() and then the records. The caller writes the bytes
 * out of an abi_buffer().
 */
#pragma once

#include "formats/perf/layout.h"
#include "formats/tracedat/write_metadata.h"
#include "symbols/build_id.h"

/* The part of an attribute that is written: all that perf has known since Linux 4.1. */
#define PERF_WRITTEN_ATTR_SIZE 112

/* The attribute and the ids are in the file's byte order. */
struct perf_header_event {
	uint8_t attr[PERF_WRITTEN_ATTR_SIZE];
	struct buffer ids;
	struct buffer name;
};

/* Set `abi` and leave the rest zero. */
struct perf_header {
	struct trace_abi abi;
	ARRAY(struct perf_header_event) events;
	struct buffer features[PERF_FEATURE_BITS]; /* an empty one is left out */
};

/* @ids has one entry for each opened counter. A group's members follow its leader. */
void perf_header_add_event(struct perf_header *header, const struct perf_event_attr *attr,
			   const char *name, const uint64_t *ids, size_t id_count);
/* Gives the body of a feature, to append to. The event descriptions are made from the events. */
struct buffer *perf_header_feature(struct perf_header *header, unsigned feature);
/* Appends a string in the form that features use. */
void perf_put_string(struct buffer *out, const char *text);

void perf_header_add_group(struct perf_header *header, uint32_t leader, uint32_t size);
void perf_header_add_build_id(struct perf_header *header, const char *path, bool kernel,
			      const uint8_t *id, size_t size);
/* Says that records are compressed, and that none unpacks to more than @largest bytes. */
void perf_header_set_compressed(struct perf_header *header, int level, uint32_t largest);
/* Stores the text of /proc/kallsyms, in a feature that perf skips. */
int perf_header_set_kallsyms(struct perf_header *header, const struct buffer *text,
			     struct error *err);
void perf_header_free(struct perf_header *header);

/* Its size depends on the events alone, so it can be written again once @data_size is known. */
void perf_put_head(struct buffer *out, struct perf_header *header, uint64_t data_size);
void perf_put_tail(struct buffer *out, struct perf_header *header, uint64_t data_size);
/* Fails if a feature other than the tracing data is too large for a record. */
int perf_put_pipe_head(struct buffer *out, struct perf_header *header, struct error *err);
