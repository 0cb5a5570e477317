/*
 * The metadata blocks that open a version 6 trace.dat. A version 7 file holds each in a section,
 * and perf.data embeds them all. Each function reads one block, sizes included, into the trace.
 */
#pragma once

#include "base/cursor.h"
#include "formats/trace.h"

/* Reads the magic, version, byte order, long size and page size, and sets the cursor's order. */
int tracing_data_read_start(struct trace *trace, struct cursor *cur, const char **version,
			    struct error *err);
/* Reads header_page and header_event, which give the size of the kernel's long. */
int tracing_data_read_headers(struct trace *trace, struct cursor *cur, struct error *err);
int tracing_data_read_ftrace_formats(struct trace *trace, struct cursor *cur, struct error *err);
int tracing_data_read_event_formats(struct trace *trace, struct cursor *cur, struct error *err);
int tracing_data_read_printk(struct trace *trace, struct cursor *cur, struct error *err);
int tracing_data_read_comms(struct trace *trace, struct cursor *cur, struct error *err);

/* Reads the blocks from the headers to the printk formats, and points @kallsyms at the symbols. */
int tracing_data_read_blocks(struct trace *trace, struct cursor *cur, struct cursor *kallsyms,
			     struct error *err);

/* Reads lines of "TID TGID". */
int tracing_data_read_tgids(struct trace *trace, struct cursor *text, struct error *err);
