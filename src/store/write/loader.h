/* What the files that load a trace share. */
#pragma once

#include "model/model.h"
#include "store/write/btree.h"
#include "store/write/load.h"
#include "store/write/measures.h"

struct loader;

/* One measure, as it is being summed. */
struct summing {
	const struct measure *measure;
	bool wants_whole;
	bool whole_from_blocks; /* in place of that: each fact is then summed only once */
	struct totals whole;
	struct totals block;
	int64_t block_first_id;
};

/* The sink for one kind of fact. */
struct fact_feed {
	struct loader *loader;
	const struct fact_table *shape;
	struct btree *table; /* NULL if single facts are not needed */
	bool wants_blocks;
	struct summing *summings[MEASURE_COUNT];
	size_t summing_count;
};

/* The events of one type. */
struct event_feed {
	bool planned;
	struct btree *table; /* NULL if not needed */
	const char *table_name, *short_name;
};

struct loader {
	const struct load_options *options;
	struct needs *needs;
	sqlite3 *schema;
	struct trace *trace;
	struct model *model;
	struct arena arena;

	struct page_file file; /* its sticky error serves the whole load */
	struct intern_set tables;
	ARRAY(struct btree *) trees;
	struct row row;

	struct fact_feed facts[FACT_KINDS];
	struct summing summings[MEASURE_COUNT];

	bool wants_events, wants_event_totals, wants_counters, wants_task_names;
	int64_t event_count;
	ARRAY(struct event_feed) events; /* by type index */
	struct intern_set event_table_names;
	struct totals event_totals;
	ARRAY(const char *) stored_comms; /* by task id: its latest row in task_names */

	struct symtab symbols;
};

/* The rows of table @name, added if there are none yet. NULL, with the load failed, otherwise. */
struct btree *loader_table(struct loader *loader, const char *name);
/* Appends loader->row to table @name, at the next rowid or at @rowid. */
void loader_append(struct loader *loader, const char *name);
void loader_append_at(struct loader *loader, const char *name, int64_t rowid);
void loader_fail(struct loader *loader, const char *cause);
/* Adds a row to `warnings`. */
void loader_warn(struct loader *loader, const char *format, ...) PRINTF_LIKE(2, 3);

void load_facts_start(struct loader *loader);
void load_facts_finish(struct loader *loader);
void load_totals(struct loader *loader, const char *table, struct totals *totals);

/* Takes the place of feeding the model and finishing it. */
int load_summary(struct loader *loader, struct error *err);

void load_events_start(struct loader *loader);
/* For a sample, after the model has seen it. */
void load_event(struct loader *loader, const struct event *event);
void load_events_finish(struct loader *loader);

/* Notes the name that the event's task has now, if that is news. */
void load_task_name(struct loader *loader, const struct event *event);
void load_event_fields(struct loader *loader, const struct event_type *type);
void load_kernel_strings(struct loader *loader);

/* Sources, stacks and symbols: whatever needs the kernel's symbols. */
int load_names(struct loader *loader, struct error *err);
/* Part of load_names(), once the kernel's symbols are there. */
int load_stacks(struct loader *loader, struct error *err);
void load_counters(struct loader *loader);
/* Meta, warnings, CPUs, gaps, tasks and classes. */
void load_overview(struct loader *loader);
