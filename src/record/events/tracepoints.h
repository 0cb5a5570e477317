/* The tracepoints that the running kernel has. */
#pragma once

#include "formats/tracedat/write_metadata.h"
#include "record/host/system.h"

/* Zeroed, nothing is loaded yet. */
struct tracepoints {
	const char *folder; /* tracefs */
	name_list names;    /* "system:name", sorted */
	struct arena arena;
};

/* Finds tracefs unless @folder names it, and never mounts it. Later calls do nothing. */
int tracepoints_load(struct tracepoints *tracepoints, const char *folder, struct error *err);
/* The path of one of a tracepoint's files, from the top of tracefs or of an instance. */
const char *tracepoint_file(const char *name, const char *file, char path[PATH_MAX]);
int tracepoint_id(const struct tracepoints *tracepoints, const char *name, uint64_t *id,
		  struct error *err);
int tracepoint_add_format(const struct tracepoints *tracepoints, const char *name,
			  struct tracing_metadata *meta, struct error *err);
/* Reads the page and event headers under @folder, and the kernel's string constants. */
int tracepoints_add_headers(const struct tracepoints *tracepoints, const char *folder,
			    struct tracing_metadata *meta, struct error *err);
/* Gives what an events/header_page tells of the kernel. If it is not understood, long_size is 0. */
struct trace_abi parse_header_page(const char *text);
/* Says that the kernel has refused @filter, for the cause in errno. */
int explain_bad_filter(const char *tracepoint, const char *filter, struct error *err);
void tracepoints_free(struct tracepoints *tracepoints);
