#include "record/events/classes.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"

const struct event_class event_classes[] = {
	{ "irq", { "irq:irq_handler_entry", "irq:irq_handler_exit" } },
	{ "softirq", { "irq:softirq_raise", "irq:softirq_entry", "irq:softirq_exit" } },
	{ "workqueue",
	  { "workqueue:workqueue_queue_work", "workqueue:workqueue_activate_work",
	    "workqueue:workqueue_execute_start", "workqueue:workqueue_execute_end" } },
	{ "sched",
	  { "sched:sched_switch", "sched:sched_waking|sched:sched_wakeup", "sched:sched_wakeup_new",
	    "sched:sched_migrate_task", "sched:sched_process_fork", "sched:sched_process_exec",
	    "sched:sched_process_exit", "task:task_newtask", "task:task_rename" } },
	{ "hcall", { "powerpc:hcall_entry", "powerpc:hcall_exit" } },
	{ "vector",
	  { "irq_vectors:*_entry", "irq_vectors:*_exit", "powerpc:timer_interrupt_entry",
	    "powerpc:timer_interrupt_exit", "powerpc:doorbell_entry", "powerpc:doorbell_exit",
	    "ipi:ipi_entry", "ipi:ipi_exit" } },
	{ "nmi", { "nmi:nmi_handler" } },
	{ "tasklet", { "irq:tasklet_entry", "irq:tasklet_exit" } },
	{ "timer", { "timer:timer_expire_entry", "timer:timer_expire_exit" } },
	{ "hrtimer",
	  { "timer:hrtimer_start", "timer:hrtimer_expire_entry", "timer:hrtimer_expire_exit" } },
};

const size_t event_class_count = ARRAY_SIZE(event_classes);

int event_classes_select(const char *name, uint32_t *classes, struct error *err)
{
	struct buffer known = { 0 };

	if (!strcmp(name, "none"))
		return 0;
	if (!strcmp(name, "all")) {
		*classes = UINT32_MAX;
		return 0;
	}
	for (size_t i = 0; i < event_class_count; i++) {
		if (!strcmp(name, event_classes[i].name)) {
			*classes |= 1U << i;
			return 0;
		}
	}
	for (size_t i = 0; i < event_class_count; i++)
		buffer_printf(&known, "%s, ", event_classes[i].name);
	error_format(err, "'%s' is not one of %sall, none", name, buffer_text(&known));
	buffer_free(&known);
	return -1;
}

bool event_classes_include(const char *tracepoint)
{
	for (size_t i = 0; i < event_class_count; i++) {
		for (const char *const *pattern = event_classes[i].patterns; *pattern; pattern++) {
			char copy[128], *choices = copy;

			snprintf(copy, sizeof(copy), "%s", *pattern);
			while (choices)
				if (!fnmatch(strsep(&choices, "|"), tracepoint, 0))
					return true;
		}
	}
	return false;
}
