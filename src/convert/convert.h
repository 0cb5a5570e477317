/*
 * Rewrites a binary trace, or a cut of it, as a perf.data or a trace.dat. The trace is read twice:
 * a survey learns what the headers must say, and the second reading writes the events.
 */
#pragma once

#include "base/files/codec.h"
#include "base/selection.h"
#include "formats/trace.h"
#include "symbols/kernel_symbols.h"

enum convert_format {
	CONVERT_TO_PERF,
	CONVERT_TO_TRACEDAT,
};

struct convert_options {
	enum convert_format format;
	int file_version; /* of a trace.dat */
	enum compression compression;
	int level;

	struct selection selection;
	const char *const *events; /* patterns of the events to keep; none keeps all */
	size_t event_count;

	struct trace_options trace;
	struct symbol_options symbols;
	void (*on_progress)(uint64_t done, uint64_t total);
	/* Takes the trace's own warnings, and each thing that could not be carried over. */
	void (*on_warning)(const char *text);
};

struct convert_result {
	uint64_t events, gaps;
	bool has_symbols;
};

/* @fd is a new file or a pipe, and @name is its name for messages. */
int convert_trace(const struct input *input, const struct convert_options *options, int fd,
		  const char *name, struct convert_result *result, struct error *err);
