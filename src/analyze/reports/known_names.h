/* The names that a class can have on any machine, by which `check` tells a quiet name from a slip.
 */
#pragma once

#include "catalog/catalog.h"

/*
 * If the shell pattern @name matches such a name of @class, this gives the event that would show it
 * running, as a glob. Otherwise it gives NULL.
 */
const char *known_name_event(const struct work_class *class, const char *name);
/* Tells whether any function of the kernel may be the name of a source of @class. */
bool class_runs_functions(const struct work_class *class);
