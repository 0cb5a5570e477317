/* Records for what was there before the recording began, which the kernel will never report. */
#pragma once

#include "record/host/symbols.h"
#include "record/perf/counters.h"

/* Maps of the kernel, which @kallsyms locates. */
void existing_put_kernel(struct buffer *out, const struct buffer *kallsyms);
/* Maps of the last @count modules. */
void existing_put_modules(struct buffer *out, const struct module_list *list, size_t count);
/* Names, and if the events need them, executable maps. */
int existing_put_tasks(struct buffer *out, const struct event_set *set, struct error *err);
