/*
 * What the absence of events shows. A task that has an isolated CPU to itself leaves no event at
 * all, and that is the best result that a recording can have. It takes the file's statement to
 * tell such a run from a trace that recorded nothing.
 */
#pragma once

#include <stdbool.h>

struct model;

/* Whether context switches were recorded, and none happened. */
bool silence_has_no_switch(const struct model *model);
/* Call it before the timeline is finished. A CPU with no event and no gap gets its stated holder.
 */
void silence_finish(struct model *model);
