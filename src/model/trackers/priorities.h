/* Tracks priorities as the kernel numbers them: lower is more urgent, and -1 is deadline. */
#pragma once

#include "model/model.h"

void priorities_change(struct model *model, struct task *task, int64_t prio);
void priorities_finish(struct model *model);

/* An event shows that @task has the priority @prio now, which may be NO_VALUE. */
static inline void priorities_observe(struct model *model, struct task *task, int64_t prio)
{
	if (unlikely(prio != task->prio))
		priorities_change(model, task, prio);
}
