/* The loader writes a trace into a new database file. */
#pragma once

#include "formats/trace.h"
#include "store/schema.h"
#include "symbols/kernel_symbols.h"

struct load_options;
struct model;

/* Gives events in place of a file's reader. */
struct event_source {
	/* Gives a trace that describes the events, for trace_close(); or NULL. */
	struct trace *(*open)(struct event_source *source, const struct input *input,
			      const struct load_options *options, struct error *err);
	/* Like trace_next() for the trace of @model, which takes the event just afterwards. */
	int (*next)(struct model *model, struct event *event, struct error *err);
	/* As in struct symbol_finder, with that trace as the context. */
	const char *(*find_symbol)(void *trace, uint64_t address, bool is_data);
};

struct load_options {
	struct event_source *source; /* If this is NULL, the input is read as a trace. */
	struct trace_options trace;  /* The loader sets `stacks` from the needs. */
	struct symbol_options symbols;
	struct selection selection;	      /* It applies only to the tables of totals. */
	bool all_formats_enabled;	      /* Each event with a format counts as recorded. */
	const struct work_class *added_class; /* what --pair declares, or NULL */
	const char *arch;		      /* what --arch says in place of the trace, or NULL */
	/* No id of a source will be shown, so sources that no needed table has may be left out. */
	bool hides_source_ids;
	bool will_sync; /* The caller will fsync() the file. */
	void (*on_progress)(uint64_t bytes_done, uint64_t bytes_total); /* It may be NULL. */
};

/*
 * Writes every fixed table to the empty file @fd, with rows in those that are needed. The small
 * ones, such as tasks and sources, are always filled. @fd_name is for messages.
 */
int load_trace(const struct input *input, const struct load_options *options, struct needs *needs,
	       int fd, const char *fd_name, struct error *err);
/* A report that reads this table knows what a summary lacks. */
#define RANGES_TABLE "_summary_ranges"
/* Whether a summary from kwork-record -b has all the tables in @needs. */
bool summary_meets_needs(const struct needs *needs);
