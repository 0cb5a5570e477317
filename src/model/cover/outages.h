/* Finds the time in which the machine was suspended or a CPU was offline. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct cpu_state;
struct model;
struct task;

/* Where a CPU is on its way offline and back. */
struct hotplug_signs {
	enum {
		HOTPLUG_UNSEEN, /* it has had no switch yet */
		HOTPLUG_ONLINE,
		HOTPLUG_STARTING,  /* its first switch looks like the end of a time offline */
		HOTPLUG_ANNOUNCED, /* an event has said that it goes offline */
		HOTPLUG_PARKED,	   /* its hotplug thread is parked */
	} state;
	int64_t since;
	int64_t pause_start,
		pause_end; /* of the longest pause between its switches in this state */
};

/* Takes a switch that parks @prev, or that happens on a CPU that is not HOTPLUG_ONLINE. */
void outages_take_switch(struct model *model, struct cpu_state *cpu, const struct task *prev,
			 const struct task *next, bool parks);
void outages_finish(struct model *model);
