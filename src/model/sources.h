/* A source is what a run or another span is of, such as an irq handler, a function or an hcall. */
#pragma once

#include "base/containers/array.h"
#include "base/containers/intern.h"

struct model;

struct source {
	int64_t id;
	const char *class;
	const char *prefix;
	const char *name;	 /* NULL if unknown, or if `address` has to give it */
	int64_t number;		 /* or NO_VALUE */
	const char *number_name; /* stands for the number in text reports, or is NULL */
	uint64_t address;	 /* of the function, or 0 */
	bool self_known;	 /* set by model_finish() */
};

/* Every trace has these sources. Their ids are these numbers plus one. */
enum fixed_source {
	SOURCE_UNKNOWN,
	SOURCE_TASK,
	SOURCE_IDLE,
	/* Only an event's tid names these. They become unknown if the trace has no switches. */
	SOURCE_PRESUMED_TASK,
	SOURCE_PRESUMED_IDLE,
	/* Interrupts that show only in the flags of the events inside them. */
	SOURCE_SOME_IRQ,
	SOURCE_SOME_SOFTIRQ,
};

/*
 * The sources of --pair are numbered from here. So no source's id depends on whether the option
 * came with the trace or only later, with its database.
 */
#define FIRST_PAIR_SOURCE (INT64_C(1) << 30)

struct source_set {
	struct intern_set by_key;
	ARRAY(struct source *) all; /* by id - 1, and without those of --pair */
	ARRAY(struct source *) of_pairs;
	bool has_addresses; /* Some of `all` need a symbol for their name. */
};

static inline int64_t fixed_source_id(enum fixed_source source)
{
	return (int64_t)source + 1;
}

void sources_start(struct model *model);
/* Finds or adds the source like @wanted, whose strings are constants or from model_string(). */
struct source *sources_find(struct model *model, const struct source *wanted);
/* Settles the class and `self_known` of each source, now that the whole trace has been seen. */
void sources_finish(struct model *model);
