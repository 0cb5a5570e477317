/* Everything that can hold a CPU or be called: an irq handler, a work function, an hcall. */
#pragma once

#include "base/array.h"
#include "base/intern.h"

struct model;

struct source {
	int64_t id;
	const char *class;
	const char *prefix;
	const char *name; /* NULL if unknown, or if `address` has to give it */
	int64_t number;	  /* or NO_VALUE */
	uint64_t address; /* of the function, or 0 */
	bool self_known;  /* set by model_finish() */
};

/* The sources that every trace has. Their ids are these plus one. */
enum fixed_source {
	SOURCE_UNKNOWN,
	SOURCE_TASK,
	SOURCE_IDLE,
	/* Named by an event's tid alone: unknown after all, if the trace has no switches. */
	SOURCE_PRESUMED_TASK,
	SOURCE_PRESUMED_IDLE,
	/* An interrupt that shows only in the flags of the events inside it. */
	SOURCE_SOME_IRQ,
	SOURCE_SOME_SOFTIRQ,
};

struct source_set {
	struct intern_set by_key;
	ARRAY(struct source *) all;
};

static inline int64_t fixed_source_id(enum fixed_source source)
{
	return (int64_t)source + 1;
}

void sources_start(struct model *model);
/*
 * Finds or adds the source like @wanted, whose strings must be constants or from model_string().
 * Gives the unknown source if there is no memory.
 */
struct source *sources_find(struct model *model, const struct source *wanted);
void sources_finish(struct model *model);
