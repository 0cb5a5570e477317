/* Hypervisor calls: a POWER guest's own, and those that a KVM host serves. */
#pragma once

#include "model/model.h"

void hcalls_bind(struct model *model, const struct event_type *type, struct binding *binding);
void hcalls_finish(struct model *model);
