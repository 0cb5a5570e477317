/* What a wakeup is due to. causes.c has the rules. */
#pragma once

#include "model/timeline.h"

/* A hard irq ends within this time of its handler's exit event. */
#define LONGEST_IRQ_TAIL 100000

/* The columns of _absence_facts describe the members. */
struct wakeup_cause {
	int64_t source, waker;
	struct origin origin;
	const char *device;
};

/* Gives the task on whose behalf @event happens in @task, if there is one. */
struct origin causes_origin(const struct model *model, const struct task *task,
			    const struct event *event);
/* Gives the cause of @event, a wakeup in @waker that has just begun the wait of @task. */
struct wakeup_cause causes_of_wakeup(const struct model *model, const struct cpu_state *cpu,
				     const struct task *waker, const struct task *task,
				     const struct event *event);
