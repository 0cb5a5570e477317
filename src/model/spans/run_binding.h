/* What the files that pair runs share. */
#pragma once

#include "model/timeline.h"

/* Indexes into binding->fields. */
enum run_field {
	KEY,
	NUMBER,
	NAME,
	FUNCTION,
	HANDLED,
	DURATION,
	TIMER_CLOCK
};

/* binding->detail. */
struct run_binding {
	const struct run_class *class;
	struct class_state *state;
	const char *event_stem; /* "local_timer" for local_timer_entry */
	const char *number_names[SOFTIRQ_VECTORS];
};

/* The source that an entry names, or an exit as far as it can. */
int64_t run_source(struct model *model, const struct binding *binding, const struct event *event);
void run_source_bind(struct model *model, const struct event_type *type, struct binding *binding);

void raises_add(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		const struct event *event);
/* Uses up what asked for @run, and sets its delays. */
void raises_consume(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		    const struct event *event, struct run *run);
