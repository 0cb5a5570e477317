#pragma once

#include "record/events/plan.h"

/* Puts the cause and the cure of a failed perf_event_open() in @err, and gives -1. */
int explain_refusal(const struct options *options, const struct planned_event *event, int cause,
		    struct error *err);
