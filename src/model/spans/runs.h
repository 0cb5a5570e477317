/* Runs of kernel work: entries paired with exits, and with the raises before them. */
#pragma once

#include "model/model.h"

/* Whether @type is the event that a row of the class table names as @pattern, which may be NULL. */
bool run_event_matches(const struct event_type *type, const char *pattern);
void runs_bind(struct model *model, const struct event_type *type, struct binding *binding);
void runs_finish(struct model *model);
