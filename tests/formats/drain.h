/* Reads a trace to its end and touches all that it yields, so that a sanitizer sees any fault. */
#pragma once

#include "formats/trace.h"

struct drained {
	bool failed;
	struct error error;
	size_t samples, gaps, warnings;
	uint64_t checksum; /* of every field, frame and name */
};

struct drained drain_path(const char *path, const struct trace_options *options);
/* The same for a file's bytes. */
struct drained drain_bytes(const void *data, size_t size, const struct trace_options *options);
/* A checksum of every field of a sample. */
uint64_t drain_fields(const struct event *event);
