/*
 * Context switches and the slices between them, from the best source that the trace has:
 * sched_switch, else perf's switch records, else samples of the context-switches counter.
 */
#pragma once

#include "model/model.h"

void switches_start(struct model *model);
void switches_bind(struct model *model, const struct event_type *type, struct binding *binding);
/* Takes an EVENT_SWITCH. */
void switches_take_record(struct model *model, struct cpu_state *cpu, const struct event *event);
