#include "record/ftrace/setup.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "record/ftrace/tracer.h"
#include "record/host/tasks.h"

static int set_cpu_mask(const struct instance *instance, const struct cpu_list *cpus,
			struct error *err)
{
	SCOPED(buffer_free) struct buffer mask = { 0 };

	for (int first = cpus->highest / 32 * 32; first >= 0; first -= 32) {
		uint32_t word = 0;

		for (int bit = 0; bit < 32; bit++)
			word |= (uint32_t)cpu_list_has(cpus, first + bit) << bit;
		buffer_printf(&mask, "%" PRIx32 "%s", word, first ? "," : "");
	}
	return instance_write(instance, "tracing_cpumask", buffer_text(&mask), err);
}

static int set_buffers(const struct instance *instance, const struct recording *recording,
		       struct error *err)
{
	const struct cpu_list *chosen = &recording->options->cpus;
	char size[24], file[64];
	int status = 0;

	snprintf(size, sizeof(size), "%" PRIu64, MAX(recording->buffer_size >> 10, 1));
	if (chosen->highest < 0)
		status = instance_write(instance, "buffer_size_kb", size, err);
	for (int cpu = 0; cpu <= chosen->highest && status == 0; cpu++) {
		snprintf(file, sizeof(file), "per_cpu/cpu%d/buffer_size_kb", cpu);
		if (cpu_list_has(chosen, cpu))
			status = instance_write(instance, file, size, err);
	}
	if (status < 0 && errno == ENOMEM)
		return error_set(err,
				 "no memory for buffers of %s KiB on each CPU: give a smaller %s",
				 size, options_size_flag(recording->options));
	return status < 0 || chosen->highest < 0 ? status : set_cpu_mask(instance, chosen, err);
}

static int set_pids(const struct instance *instance, const struct plan *plan, struct error *err)
{
	const struct options *options = plan->options;
	SCOPED(buffer_free) struct buffer tids = { 0 };
	SCOPED(scoped_free) task_list tasks = { 0 };

	if (!options->pids.count)
		return 0;
	if (!system_has_global_pids())
		return error_set(err,
				 "%s: ftrace does not know a container's pids: give --backend perf",
				 options->command_only ? "--command-only" : "-p");
	if (tasks_list_chosen(options, &tasks, err) < 0)
		return -1;
	if (!tasks.count)
		return error_set(err, "-p: the processes have ended");
	for (size_t i = 0; i < tasks.count; i++)
		buffer_printf(&tids, "%" PRId32 " ", tasks.items[i].tid);
	if (instance_write(instance, "options/event-fork", "1", err) < 0)
		return -1;
	if (options->functions.count &&
	    (instance_write(instance, "options/function-fork", "1", err) < 0 ||
	     instance_write(instance, "set_ftrace_pid", buffer_text(&tids), err) < 0))
		return -1;
	return instance_write(instance, "set_event_pid", buffer_text(&tids), err);
}

static int enable_event(const struct instance *instance, const struct planned_event *event,
			struct error *err)
{
	const char *name = event->tracepoint;
	char path[PATH_MAX];

	if (event->filter &&
	    instance_write(instance, tracepoint_file(name, "filter", path), event->filter, err) < 0)
		return explain_bad_filter(name, event->filter, err);
	return instance_write(instance, tracepoint_file(name, "enable", path), "1", err);
}

int ftrace_set_up(struct instance *instance, const struct recording *recording, struct error *err)
{
	const struct options *options = recording->options;

	if (options->stacks && instance_write(instance, "options/stacktrace", "1", err) < 0)
		return error_prefix(err, "-g needs a kernel with CONFIG_STACKTRACE");
	if (instance_set_clock(instance, options->clock, err) < 0 ||
	    set_buffers(instance, recording, err) < 0 ||
	    set_pids(instance, recording->plan, err) < 0)
		return -1;
	for (size_t i = 0; i < recording->plan->events.count; i++)
		if (enable_event(instance, &recording->plan->events.items[i], err) < 0)
			return -1;
	return tracer_set_up(instance, recording->plan, err);
}
