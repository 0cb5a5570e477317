/* The producers that queries/schema/tables.sql names share this state and these helpers. */
#pragma once

#include "model/early_symbols.h"
#include "queries/producers.h"
#include "store/totals/totals.h"
#include "store/write/load.h"
#include "store/write/table_file.h"

/* One table of totals, as it is being summed. */
struct summing {
	const struct schema_table *table;
	struct summing *next; /* It sums the same facts. */
	bool wants_whole;
	bool whole_from_blocks; /* The blocks' sums are merged, so that each fact is summed once. */
	struct totals whole;
	struct totals block;
	int64_t block_first_id;
};

/* Takes one kind of fact from the model. */
struct fact_feed {
	struct loader *loader;
	const struct schema_table *table;
	struct btree *rows; /* NULL if single facts are not needed */
	int64_t last_id;
	/* Only this many columns are stored, since no SQL reads those after them. */
	size_t integer_count, text_count;
	bool wants_blocks;
	struct summing *summings;
};

/* Takes the events of one type. It is all NULL until the type is first met. */
struct event_feed {
	struct btree *table; /* NULL if the events are not needed */
	const char *table_name, *short_name;
	const struct field *preempt_count; /* or NULL */
	uint32_t leading_common_fields;
};

/* The latest events of one type on one CPU, which are not yet in the totals. */
struct event_tally {
	uint32_t source; /* the index of the type, plus one */
	int32_t cpu;
	int64_t count, first, last;
};

/* A tally gives way to another that needs its place. */
struct event_tallies {
	struct event_tally *items;
	size_t count;  /* a power of two, or 0 before the first event */
	size_t stride; /* from the tallies of one type to those of the next */
};

struct loader {
	const struct load_options *options;
	const struct needs *needs;
	const char *source_path; /* as the user gave it */
	struct trace *trace;
	struct model *model;
	struct arena arena;

	struct table_file file; /* Its error is sticky, and serves the whole load. */
	struct row row;

	struct fact_feed facts[FACT_KINDS];
	struct summing *summings; /* There is one for each of schema_tables. */
	int64_t block_total_count;
	ARRAY(watcher_function) watchers;

	bool wants_events;
	int64_t event_count;
	ARRAY(struct event_feed) events; /* by the index of their type */
	struct intern_set event_table_names;
	struct totals event_totals;
	struct event_tallies tallies;

	struct early_symbols early_symbols;
	struct symtab symbols;
	struct symtab lock_symbols; /* the same, but read before the events, if they have locks */
	struct buffer *kallsyms;    /* the text of --kallsyms, which may come from a pipe */
	int64_t summary_lost;	    /* the events that are missing from a summary's sums */
};

/* Appends loader->row to table @name, at the next rowid or at @rowid. */
void loader_append(struct loader *loader, const char *name);
void loader_append_at(struct loader *loader, const char *name, int64_t rowid);
/* Adds a row to `warnings`. */
void loader_warn(struct loader *loader, const char *format, ...) PRINTF_LIKE(2, 3);

bool loader_wants_class_trackers(const struct loader *loader);
/* Tells the model and the trace what they may leave out. Call it once the tables are started. */
void loader_choose_shortcuts(struct loader *loader);

/* Connects the model's facts to the tables of facts and totals that are needed. */
void load_facts_start(struct loader *loader);
void load_facts_finish(struct loader *loader);
/* Stores summing->block, whose last fact is @last_id, and starts the next. */
void load_block(struct loader *loader, struct summing *summing, int64_t last_id);
/* Does as totals_next(), but a failure is the file's, and ends the rows. */
bool loader_next_total(struct loader *loader, struct totals *totals, struct total *row);
/* Appends @totals to @table, in the order of their keys. */
void load_totals(struct loader *loader, const char *table, struct totals *totals);

/* Takes the place of feeding the model and finishing it. */
int load_summary(struct loader *loader, struct error *err);

/* Adds a sample that the model has seen to its ev_ table, if that is needed. */
void load_event(struct loader *loader, const struct event *event);
/* Declares the view `events` over the ev_ tables that have been started. */
void declare_all_events(struct loader *loader);
void load_event_fields(struct loader *loader, const struct event_type *type);

/* Lets the model name locks as they come. */
int loader_offer_symbols(struct loader *loader, struct error *err);
/* Lets another thread start on the symbols, once it is clear that they will be needed. */
void loader_consider_symbols(struct loader *loader);
/* Fills loader->symbols, if they are needed or some address wants a name. */
int loader_seek_symbols(struct loader *loader, struct error *err);
