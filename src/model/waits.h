/* A task's waits for a CPU: from a wakeup or a preemption to the switch-in. */
#pragma once

#include "model/model.h"

void waits_plan(struct model *model, const struct event_type *type, struct plan *plan);
void waits_leave_cpu(struct model *model, struct cpu_state *cpu, struct task *task, bool runnable);
/* @task gets @cpu. Sets task->waited. */
void waits_end(struct model *model, struct cpu_state *cpu, struct task *task);
void waits_finish(struct model *model);
