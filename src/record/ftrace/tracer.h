/* Runs the plan's tracer in our instance: function_graph, timerlat or osnoise. */
#pragma once

#include "record/events/plan.h"
#include "record/ftrace/instance.h"

/* Does nothing if the plan has no tracer. Call it before the instance's pages are opened. */
int tracer_set_up(struct instance *instance, const struct plan *plan, struct error *err);
