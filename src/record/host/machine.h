/* States what only the running machine can tell, and what reports need to name things. */
#pragma once

#include "base/containers/array.h"
#include "base/containers/buffer.h"

/* These append lines of a statement, and leave out whatever the machine does not show. */
void machine_put_boot_id(struct buffer *out);
void machine_put_cgroups(struct buffer *out);
void machine_put_devices(struct buffer *out, const char *sysfs);
void machine_put_idle_states(struct buffer *out, const char *sysfs);

/* A task that runs on a CPU or waits for it. */
struct contender {
	int cpu;
	int32_t tid;
	uint64_t runtime_ns; /* in its life so far */
};

typedef ARRAY(struct contender) contender_list;

/* Appends those of all CPUs. Gives false if /proc may hide some tasks. */
bool machine_list_contenders(contender_list *contenders);
/*
 * Says who has held @cpu since the list was made, if it never switched tasks: its only contender,
 * or the only one that has run since. A real-time task may well keep others waiting.
 */
void machine_put_holder(struct buffer *out, int cpu, const contender_list *contenders);
