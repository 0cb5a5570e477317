/* Turns the name of an event into what the kernel calls it. */
#pragma once

#include "record/events/plan.h"

/*
 * Appends the events that @name stands for: at least one, and more for a glob, a family of PMUs
 * or a hybrid machine. @terms is the text between slashes after it, or NULL.
 */
int resolve_event(struct plan *plan, const char *name, const char *terms, planned_events *found,
		  struct error *err);
