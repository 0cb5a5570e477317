/* A trace into a new database file. */
#pragma once

#include "formats/trace.h"
#include "store/schema.h"
#include "symbols/kernel_symbols.h"

struct load_options {
	struct trace_options trace; /* `stacks` is set for you */
	struct symbol_options symbols;
	struct selection selection; /* applies to the tables of totals */
	bool all_formats_enabled; /* an event with a format was recorded, even if it never fired */
	const struct work_class *added_class; /* what --pair declares, or NULL */
	void (*on_progress)(uint64_t bytes_done, uint64_t bytes_total); /* or NULL */
};

/*
 * Writes every fixed table to the empty file @fd, with rows in those that are needed. The small
 * ones, such as tasks and sources, are always filled. @fd_name is for messages.
 */
int load_trace(const struct input *input, const struct load_options *options, struct needs *needs,
	       int fd, const char *fd_name, struct error *err);
/* Whether a summary from kwork-record -b has all the tables in @needs. */
bool summary_meets_needs(const struct needs *needs);
