/* The span engine, which pairs every begin with its end by the rules of the catalogue. */
#pragma once

#include "base/buffer.h"
#include "catalog/catalog.h"
#include "event/event_type.h"

struct binding;
struct model;

/* The engine's part of the model. */
struct span_set {
	ARRAY(struct rule_state *) rules;
	struct span *spare_spans;
	struct raise *spare_raises;
	struct buffer key, name; /* of the event at hand */
};

/* Adds the classes of the catalogue. */
void spans_start(struct model *model);
/* Adds one more, which must outlive the model. Call it before the first event. */
void spans_add_class(struct model *model, const struct work_class *class);
/* Fails unless each event that @class names is one of the trace's, with the fields that it names.
 */
int spans_check_class(const struct model *model, const struct work_class *class, struct error *err);
/* Takes @type once for each rule that names it, so it leaves @unused blank. */
void spans_bind(struct model *model, const struct event_type *type, struct binding *unused);
/* Reports the spans that are still open, as lacking their ends. */
void spans_finish(struct model *model);
void spans_free(struct span_set *spans);

/* Whether @type is the event that a rule names as @pattern, which may be NULL. */
bool span_event_matches(const struct event_type *type, const char *pattern);
