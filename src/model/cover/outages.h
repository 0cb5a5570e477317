/* Finds the time in which the machine was suspended or a CPU was offline. */
#pragma once

#include "model/model.h"

/* Takes a switch that parks @prev, or that happens on a CPU that is on its way offline. */
void outages_take_switch(struct model *model, struct cpu_state *cpu, const struct task *prev,
			 const struct task *next, bool parks);
void outages_finish(struct model *model);
