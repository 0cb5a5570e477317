/*
 * Notices the CPUs that go offline and come online, even for a moment between two checks.
 *
 * When a CPU goes offline, the kernel stops its perf events for good and breaks up their groups.
 * So each CPU gets a tripwire: a group of two events that are never switched on. While the group
 * still has two members, the CPU has been online throughout. Reading it does not interrupt the CPU.
 */
#pragma once

#include "base/containers/array.h"
#include "record/options.h"

struct tripwire {
	bool is_set;
	int leader, member;
};

/* Zeroed, it follows no CPU. */
struct hotplug {
	const struct options *options;
	ARRAY(struct tripwire) tripwires; /* by CPU */
};

/* A CPU that left and came back since the last check is in both lists. */
struct cpu_changes {
	struct cpu_list left, came;
};

/* Follows the CPUs of -C, or all. @online are those of them that count as online so far. */
void hotplug_start(struct hotplug *hotplug, const struct options *options,
		   const struct cpu_list *online);
int hotplug_check(struct hotplug *hotplug, struct cpu_changes *changes, struct error *err);
/* Counts @cpu as offline, so that the next check which finds it online reports it again. */
void hotplug_forget(struct hotplug *hotplug, int cpu);
void hotplug_close(struct hotplug *hotplug);
