/*
 * Reads a trace's own symbols on another thread while its events are loaded, once some source is
 * known to need them. That thread reports nothing: if it fails, they are read again in the usual
 * way.
 */
#pragma once

#include <pthread.h>

#include "model/model.h"

/* A zeroed one is ready. */
struct early_symbols {
	bool is_started, is_running;
	pthread_t thread;
	const struct trace *trace;
	struct symtab table;
};

/* Starts the thread if a source of @model has an address. Call it now and then. */
void early_symbols_consider(struct early_symbols *early, const struct model *model);
/* Waits for the thread, and replaces @table, which must be empty, by what it has read. */
void early_symbols_take(struct early_symbols *early, struct symtab *table);
