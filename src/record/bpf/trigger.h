/* A --trigger: a limit, as catalog/limit.h parses it, on the longest run or wait. */
#pragma once

#include "base/error.h"
#include "record/bpf/shared.h"

/* The class of a task's wait from its wakeup until it runs. */
#define WAKEUP_CLASS "wakeup"
/* The class of those waits and the ones after a preemption, and of a task's stays on a CPU. */
#define TASK_CLASS "task"

struct trigger {
	const char *text;
	const char *class;
	char name[HANDLER_NAME_SIZE]; /* or a number; empty for any */
	bool on_delay;
	int64_t ns;
};

/* @text must outlive the trigger. */
int trigger_parse(struct trigger *trigger, const char *text, struct error *err);
