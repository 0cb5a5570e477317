/* States what only the running machine can tell, and what reports need to name things. */
#pragma once

#include "base/containers/buffer.h"
#include "base/parse.h"

/* These append lines of a statement, and leave out whatever the machine does not show. */
void machine_put_boot_id(struct buffer *out);
void machine_put_cgroups(struct buffer *out);
void machine_put_devices(struct buffer *out, const char *sysfs);
void machine_put_idle_states(struct buffer *out, const char *sysfs);
/* Says who holds each of @cpus now, unless several tasks want it. */
void machine_put_holders(struct buffer *out, const struct cpu_list *cpus);
