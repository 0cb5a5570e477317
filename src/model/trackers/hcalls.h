/* Hypervisor calls: a POWER guest's own, and those that a KVM host serves. */
#pragma once

#include "model/model.h"

void hcalls_plan(struct model *model, const struct event_type *type, struct plan *plan);
void hcalls_finish(struct model *model);
