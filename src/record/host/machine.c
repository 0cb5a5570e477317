#include "record/host/machine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/statement.h"
#include "record/host/system.h"
#include "record/host/tasks.h"

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
#define STAT_NAME_FIELD 2
#define STAT_CPU_FIELD 39

void machine_put_boot_id(struct buffer *out)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	const char *boot_id = read_text(&arena, "/proc/sys/kernel/random/boot_id");

	if (boot_id)
		statement_put_boot_id(out, boot_id);
}

/* Each line of @text is "ID:CONTROLLERS:PATH", and the unified hierarchy has the id 0. */
static const char *cgroup_path(char *text)
{
	while (text) {
		const char *line = strsep(&text, "\n");

		if (!strncmp(line, "0::", strlen("0::")))
			return line + strlen("0::");
	}
	return NULL;
}

void machine_put_cgroups(struct buffer *out)
{
	SCOPED(scoped_free) task_list tasks = { 0 };
	struct error hidden;

	/* A container sees other tids and paths than those that events carry. */
	if (system_has_global_pids() && system_has_global_cgroups())
		tasks_list_all(&tasks, &hidden);
	for (size_t i = 0; i < tasks.count; i++) {
		const struct live_task *task = &tasks.items[i];
		SCOPED(arena_free) struct arena arena = { 0 };
		const char *path =
			cgroup_path(read_text(&arena, "/proc/%" PRId32 "/task/%" PRId32 "/cgroup",
					      task->tgid, task->tid));

		if (path)
			statement_put_cgroup(out, task->tid, path);
	}
}

void machine_put_devices(struct buffer *out, const char *sysfs)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	SCOPED(scoped_free) name_list names = { 0 };
	const char *folder = arena_printf(&arena, "%s/class/block", sysfs);
	struct error hidden;

	list_folder(&arena, folder, &names, &hidden);
	for (size_t i = 0; i < names.count; i++) {
		const char *number = read_text(&arena, "%s/%s/dev", folder, names.items[i]);

		if (number)
			statement_put_device(
				out,
				(uint32_t)(strtoul(number, NULL, 10) << DEVICE_MINOR_BITS |
					   number_after(number, ":")),
				names.items[i]);
	}
}

/* Most machines have one list for all CPUs, so a CPU gets lines only where it differs. */
void machine_put_idle_states(struct buffer *out, const char *sysfs)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	SCOPED(scoped_free) name_list usual = { 0 };
	struct cpu_list cpus;
	struct error hidden;

	if (system_cpus(sysfs, "possible", &cpus, &hidden) < 0)
		return;
	for (int cpu = 0; cpu <= cpus.highest; cpu++) {
		const char *name;

		for (uint32_t index = 0;
		     (name = read_text(&arena, "%s/devices/system/cpu/cpu%d/cpuidle/state%u/name",
				       sysfs, cpu, index));
		     index++) {
			if (index == usual.count) {
				*array_push(&usual) = name;
				statement_put_idle_state(out, -1, index, name);
			} else if (strcmp(name, usual.items[index]) != 0) {
				statement_put_idle_state(out, cpu, index, name);
			}
		}
	}
}

/* Gives the CPU that a task runs on or waits for, or -1 if it is asleep or gone. */
static int cpu_if_runnable(const struct live_task *task)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	char *text =
		read_text(&arena, "/proc/%" PRId32 "/task/%" PRId32 "/stat", task->tgid, task->tid);
	char *rest = text ? strrchr(text, ')') : NULL;

	if (!rest || strncmp(rest, ") R ", strlen(") R ")) != 0)
		return -1;
	for (int field = STAT_NAME_FIELD; field < STAT_CPU_FIELD; field++)
		strsep(&rest, " ");
	return rest ? (int)strtol(rest, NULL, 10) : -1;
}

/* Gives 0 if the kernel does not tell. */
static uint64_t runtime_ns(int32_t tid)
{
	SCOPED(arena_free) struct arena arena = { 0 };

	return number_after(read_text(&arena, "/proc/%" PRId32 "/schedstat", tid), "");
}

bool machine_list_contenders(contender_list *contenders)
{
	SCOPED(scoped_free) task_list tasks = { 0 };
	struct error hidden;

	/* Whoever can see the kernel's first thread, which has the pid 2, sees every task. */
	if (!system_has_global_pids() || task_tgid(2) < 0 || tasks_list_all(&tasks, &hidden) < 0)
		return false;
	for (size_t i = 0; i < tasks.count; i++) {
		int32_t tid = tasks.items[i].tid;
		int cpu = cpu_if_runnable(&tasks.items[i]);

		if (cpu >= 0)
			*array_push(contenders) = (struct contender){ cpu, tid, runtime_ns(tid) };
	}
	return true;
}

void machine_put_holder(struct buffer *out, int cpu, const contender_list *contenders)
{
	int32_t last = 0, last_that_ran = 0;
	size_t count = 0, count_that_ran = 0;

	for (size_t i = 0; i < contenders->count; i++) {
		const struct contender *contender = &contenders->items[i];

		if (contender->cpu != cpu)
			continue;
		last = contender->tid;
		count++;
		if (runtime_ns(last) > contender->runtime_ns) {
			last_that_ran = last;
			count_that_ran++;
		}
	}
	if (count <= 1 || count_that_ran == 1)
		statement_put_holder(out, cpu, count <= 1 ? last : last_that_ran);
}
