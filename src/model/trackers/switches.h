/* Context switches, and the slices between them. */
#pragma once

#include "model/model.h"

void switches_bind(struct model *model, const struct event_type *type);
/* Takes an EVENT_SWITCH. */
void switches_take_record(struct model *model, struct cpu_state *cpu, const struct event *event);
