/*
 * The metadata blocks that open a version 6 trace.dat. A version 7 file holds each in a section,
 * and perf.data embeds them all. Each function reads one block, sizes included, into the trace.
 */
#pragma once

#include "base/cursor.h"
#include "formats/trace.h"

/* Magic, version, byte order, long size and page size. Sets the cursor's byte order. */
int tracing_data_read_start(struct trace *trace, struct cursor *cur, const char **version,
			    struct error *err);
/* header_page and header_event, which give the size of the kernel's long. */
int tracing_data_read_headers(struct trace *trace, struct cursor *cur, struct error *err);
int tracing_data_read_ftrace_formats(struct trace *trace, struct cursor *cur, struct error *err);
int tracing_data_read_event_formats(struct trace *trace, struct cursor *cur, struct error *err);
int tracing_data_read_printk(struct trace *trace, struct cursor *cur, struct error *err);
int tracing_data_read_comms(struct trace *trace, struct cursor *cur, struct error *err);

/* The blocks from the headers to the printk formats. @kallsyms is left over the symbols' text. */
int tracing_data_read_blocks(struct trace *trace, struct cursor *cur, struct cursor *kallsyms,
			     struct error *err);

/* Lines of "TID TGID". */
int tracing_data_read_tgids(struct trace *trace, struct cursor *text, struct error *err);
