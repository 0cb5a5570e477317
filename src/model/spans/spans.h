/* The span engine, which pairs every begin with its end by the rules of the catalogue. */
#pragma once

#include "base/containers/buffer.h"
#include "catalog/catalog.h"
#include "event/event_type.h"

struct cpu_state;
struct model;

/* The engine's part of the model. */
struct span_set {
	ARRAY(struct rule_state *) rules;
	ARRAY(struct span *) all_spans; /* open or spare */
	struct span *spare_spans;
	struct raise *spare_raises;
	struct buffer key, name; /* of the event at hand */
};

/* What a tracker has read from an event, for a class whose rules alone cannot read it. */
struct span_edge {
	const struct span_rule *rule; /* gives the scope, and what a second begin means */
	int64_t source;
	bool has_key; /* the key is in model->spans.key. Otherwise the source is the key */

	/* Only an end has these. */
	bool may_end_any; /* if no open span has its key, it ends the innermost */
	int64_t duration; /* as the kernel measured it, or NO_VALUE */
	bool is_untimed;  /* the event's time is not that of the end */
};

#define SPAN_EDGE_EMPTY ((struct span_edge){ .duration = NO_VALUE })

/* These pair the edges that a tracker finds, just as the engine pairs events. */
void spans_begin(struct model *model, struct cpu_state *cpu, const struct event *event,
		 const struct span_edge *edge);
void spans_end(struct model *model, struct cpu_state *cpu, const struct event *event,
	       const struct span_edge *edge);

/* The class must outlive the model. Call it before the first event. */
void spans_add_class(struct model *model, const struct work_class *class);
/* Fails unless the trace has each event and field that @class names. */
int spans_check_class(const struct model *model, const struct work_class *class, struct error *err);
/* Takes @type once for each rule that names it. */
void spans_bind(struct model *model, const struct event_type *type);
/* Reports the spans that are still open, as lacking their ends. */
void spans_finish(struct model *model);
void spans_free(struct span_set *spans);

/* Whether @type is the event that a rule names as @pattern, which may be NULL. */
bool span_event_matches(const struct event_type *type, const char *pattern);
