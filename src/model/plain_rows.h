/* Feeds the model the plain events that the merge has at hand. Most of a trace comes this way. */
#pragma once

#include "model/model.h"

/* Sees each event after the model has. `see` may be NULL. */
struct event_watcher {
	void (*see)(void *context, const struct event *event);
	void *context;
};

/* Does model_feed() for the plain events at the start of @row, and gives their number. */
int plain_rows_feed(struct model *model, struct event_row *row, struct event_watcher watcher);
