#include "record/host/hotplug.h"

#include <stdlib.h>
#include <unistd.h>

#include "record/host/system.h"

static int open_dummy(int cpu, int leader)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = PERF_FORMAT_GROUP,
		.disabled = true,
		.exclude_kernel = true,
	};

	return open_perf_event(&attr, -1, cpu, leader);
}

/* If the kernel refuses the events, the tripwire counts as broken. */
static struct tripwire set_tripwire(int cpu)
{
	int leader = open_dummy(cpu, -1);

	return (struct tripwire){ true, leader, leader < 0 ? -1 : open_dummy(cpu, leader) };
}

static bool is_intact(const struct tripwire *tripwire)
{
	struct {
		uint64_t members, values[2];
	} group;

	return read(tripwire->leader, &group, sizeof(group)) > 0 && group.members == 2;
}

void hotplug_start(struct hotplug *hotplug, const struct options *options,
		   const struct cpu_list *online)
{
	hotplug->options = options;
	array_extend_to(&hotplug->tripwires, (size_t)online->highest + 1);
	for (int cpu = 0; cpu <= online->highest; cpu++)
		if (cpu_list_has(online, cpu))
			hotplug->tripwires.items[cpu] = set_tripwire(cpu);
}

int hotplug_check(struct hotplug *hotplug, struct cpu_changes *changes, struct error *err)
{
	const struct options *options = hotplug->options;
	struct cpu_list online;

	*changes = (struct cpu_changes){ .left.highest = -1, .came.highest = -1 };
	if (!options)
		return 0;
	if (system_cpus(options->sysfs, "online", &online, err) < 0)
		return -1;
	array_extend_to(&hotplug->tripwires, (size_t)online.highest + 1);
	for (int cpu = 0; cpu < (int)hotplug->tripwires.count; cpu++) {
		struct tripwire *tripwire = &hotplug->tripwires.items[cpu];

		if (tripwire->is_set && !is_intact(tripwire)) {
			hotplug_forget(hotplug, cpu);
			cpu_list_add(&changes->left, cpu);
		}
		if (tripwire->is_set || !options_want_cpu(options, cpu) ||
		    !cpu_list_has(&online, cpu))
			continue;
		/* sysfs lists a CPU that is on its way up before perf accepts events for it. */
		*tripwire = set_tripwire(cpu);
		if (is_intact(tripwire))
			cpu_list_add(&changes->came, cpu);
		else
			hotplug_forget(hotplug, cpu);
	}
	return 0;
}

void hotplug_forget(struct hotplug *hotplug, int cpu)
{
	struct tripwire *tripwire = &hotplug->tripwires.items[cpu];

	if (tripwire->is_set && tripwire->member >= 0)
		close(tripwire->member);
	if (tripwire->is_set && tripwire->leader >= 0)
		close(tripwire->leader);
	tripwire->is_set = false;
}

void hotplug_close(struct hotplug *hotplug)
{
	for (size_t cpu = 0; cpu < hotplug->tripwires.count; cpu++)
		hotplug_forget(hotplug, (int)cpu);
	free(hotplug->tripwires.items);
}
