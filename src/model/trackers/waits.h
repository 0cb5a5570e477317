/* A task's waits for a CPU: from a wakeup or a preemption to the switch-in. */
#pragma once

#include "model/model.h"

/* @task leaves @cpu. If it is still runnable, or has been woken already, a wait begins. */
void waits_leave_cpu(struct model *model, struct cpu_state *cpu, struct task *task, bool runnable);
/* @task gets @cpu. Sets the delay and the waker in task->slice. */
void waits_end(struct model *model, struct cpu_state *cpu, struct task *task);
void waits_finish(struct model *model);
