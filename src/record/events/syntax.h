/* The syntax of -e, which is perf's: lists, {groups} and :modifiers. */
#pragma once

#include "record/events/plan.h"

int syntax_add_request(struct plan *plan, const struct event_request *request, struct error *err);
