#include "catalog/classes.h"

#include <string.h>

static const char *const softirq_names[] = {
	"HI",	   "TIMER", "NET_TX",  "NET_RX", "BLOCK", "IRQ_POLL",
	"TASKLET", "SCHED", "HRTIMER", "RCU",	 NULL,
};

const struct run_class run_classes[RUN_CLASS_ROWS] = {
	{ "irq", "", .entry = "irq:irq_handler_entry", .exit = "irq:irq_handler_exit",
	  .level = LEVEL_HARDIRQ, .key = "irq", .number = "irq", .name_field = "name",
	  .handled = "ret" },
	{ "softirq", "(s)", .raise = "irq:softirq_raise", .entry = "irq:softirq_entry",
	  .exit = "irq:softirq_exit", .raise_rule = RAISE_FIRST_ON_CPU, .level = LEVEL_SOFTIRQ,
	  .key = "vec", .number = "vec", .number_names = softirq_names },
	{ "workqueue", "(w)", .raise = "workqueue:workqueue_activate_work",
	  .entry = "workqueue:workqueue_execute_start", .exit = "workqueue:workqueue_execute_end",
	  .raise_rule = RAISE_LATEST, .per_task = true, .key = "work", .function = "function" },
	{ "vector", "(v)", .entry = "irq_vectors:*_entry", .exit = "irq_vectors:*_exit",
	  .level = LEVEL_HARDIRQ, .key = "vector", .number = "vector" },
	{ "vector", "(v)", .entry = "powerpc:timer_interrupt_entry",
	  .exit = "powerpc:timer_interrupt_exit", .level = LEVEL_HARDIRQ },
	{ "vector", "(v)", .entry = "powerpc:doorbell_entry", .exit = "powerpc:doorbell_exit",
	  .level = LEVEL_HARDIRQ },
	{ "vector", "(v)", .entry = "ipi:ipi_entry", .exit = "ipi:ipi_exit", .level = LEVEL_HARDIRQ,
	  .name_field = "reason" },
	{ "nmi", "(n)", .exit = "nmi:nmi_handler", .level = LEVEL_HARDIRQ, .function = "handler",
	  .handled = "handled", .duration = "delta_ns" },
	{ "tasklet", "(tl)", .entry = "irq:tasklet_entry", .exit = "irq:tasklet_exit",
	  .level = LEVEL_SOFTIRQ, .key = "tasklet", .function = "func" },
	{ "timer", "(t)", .entry = "timer:timer_expire_entry", .exit = "timer:timer_expire_exit",
	  .level = LEVEL_SOFTIRQ, .key = "timer", .function = "function" },
	{ "hrtimer", "(h)", .raise = "timer:hrtimer_start", .entry = "timer:hrtimer_expire_entry",
	  .exit = "timer:hrtimer_expire_exit", .raise_rule = RAISE_EXPIRY, .level = LEVEL_SOFTIRQ,
	  .key = "hrtimer", .function = "function" },
};

const struct run_class *run_class_find(const char *name)
{
	for (size_t i = 0; i < RUN_CLASS_ROWS; i++)
		if (!strcmp(run_classes[i].name, name))
			return &run_classes[i];
	return NULL;
}
