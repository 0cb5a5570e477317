/* The span engine, which pairs every begin with its end by the rules of the catalogue. */
#pragma once

#include "base/containers/buffer.h"
#include "catalog/catalog.h"
#include "event/event_type.h"

struct model;

/* The engine's part of the model. */
struct span_set {
	ARRAY(struct rule_state *) rules;
	ARRAY(struct span *) all_spans; /* open or spare */
	struct span *spare_spans;
	struct raise *spare_raises;
	struct buffer key, name; /* of the event at hand */
};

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
