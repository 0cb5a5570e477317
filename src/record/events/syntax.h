/* The syntax of -e, which is perf's: lists, {groups} and :modifiers. */
#pragma once

#include "record/events/plan.h"

int syntax_add_request(struct plan *plan, const struct event_request *request, struct error *err);
/* Whether the plan already samples @tracepoint, one of the names in plan->tracepoints. */
bool syntax_is_recorded(const struct plan *plan, const char *tracepoint);
