/* Writes records for what was there before the recording began, which the kernel never reports. */
#pragma once

#include "record/host/symbols.h"
#include "record/perf/counters.h"
#include "symbols/symtab.h"

/* Puts the kernel's map, which @symbols locate. */
void existing_put_kernel(struct buffer *out, const struct symtab *symbols);
/* Puts the maps of the last @count modules. */
void existing_put_modules(struct buffer *out, const module_list *list, size_t count);
/* Puts the tasks' names, and their executable maps if the samples have addresses. */
int existing_put_tasks(struct buffer *out, const struct event_set *set, struct error *err);
