/* Builds the metadata of trace events, which a trace.dat and a perf.data hold in the same form. */
#pragma once

#include "base/bytes.h"
#include "base/containers/array.h"
#include "base/containers/buffer.h"
#include "event/event.h"
#include "formats/tracedat/layout.h"

/* The machine that a file is written for. */
struct trace_abi {
	bool big_endian;
	uint8_t long_size; /* 4 or 8 */
	uint32_t page_size;
};

/* Gives an empty buffer that puts integers in that machine's byte order. */
static inline struct buffer abi_buffer(const struct trace_abi *abi)
{
	return (struct buffer){ .swap = abi->big_endian != HOST_BIG_ENDIAN };
}

struct format_text {
	char *system;
	struct buffer text;
};

/* Set `abi` and leave the rest zero, then fill in the texts as tracefs and /proc give them. */
struct tracing_metadata {
	struct trace_abi abi;
	struct buffer header_page; /* if empty, the usual one for `abi` */
	struct buffer header_event;
	ARRAY(struct format_text) formats;
	struct buffer kallsyms;
	struct buffer printk_formats;
	struct buffer cmdlines;
};

#define TRACING_FIRST_SECTION TRACEDAT_OPTION_HEADER_INFO
#define TRACING_LAST_SECTION TRACEDAT_OPTION_CMDLINES

void tracing_add_format(struct tracing_metadata *meta, const char *system, const void *text,
			size_t size);
void tracing_metadata_free(struct tracing_metadata *meta);

/* These append to an abi_buffer(). */

/* Puts the magic, @version, the byte order, the size of a long and that of a page. */
void tracing_put_start(struct buffer *out, const struct trace_abi *abi, const char *version);
/* Puts the plain body of one section, from TRACING_FIRST_SECTION to TRACING_LAST_SECTION. */
void tracing_put_section(struct buffer *out, const struct tracing_metadata *meta,
			 enum tracedat_option section);
/* Puts the whole of perf's tracing data, which has no symbols. */
void tracing_put_perf_data(struct buffer *out, const struct tracing_metadata *meta);

/* The four field lines that open every format. */
extern const char tracing_common_fields[];

/* These put the format of ftrace:kernel_stack or user_stack, and that part of @sample's stack. */
void tracing_put_stack_format(struct buffer *out, const struct trace_abi *abi, uint16_t id,
			      bool of_user);
void tracing_put_stack(struct buffer *out, const struct trace_abi *abi, uint16_t id, bool of_user,
		       const struct event *sample, uint8_t flags);
