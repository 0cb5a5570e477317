/*
 * What the tracker of a class needs in order to report its spans as the engine does. It keeps a
 * struct span_fact from the begin on, and hands it to one of the two functions that end it.
 */
#pragma once

#include "model/model.h"

/* Finds or adds a source of @class. @name is copied, and may be NULL if @address gives it. */
struct source *span_fact_source(struct model *model, const struct work_class *class,
				const char *name, int64_t number, uint64_t address);
/* Starts @fact. All else about it is unknown. */
void span_fact_start(struct span_fact *fact, int64_t time, int64_t cpu, int64_t source);
/* Does the same with the time, CPU, task and call chain of @event. */
void span_fact_begin(struct span_fact *fact, struct model *model, struct cpu_state *cpu,
		     const struct event *event, int64_t source);
/*
 * Whether a span that began at @start can have had no other end, in a gap or outside the cover.
 * @task is the one that both its events happen in, or NULL if the end may come in any task.
 */
bool span_fact_is_unbroken(const struct model *model, int64_t start, const struct task *task);
/* Reports @fact as ending at @time. */
void span_fact_end(struct span_fact *fact, struct model *model, int64_t time);
/* Reports @fact as incomplete. Its time is that of the one event that it has. */
void span_fact_lacks(struct span_fact *fact, struct model *model, enum missing_end missing);
