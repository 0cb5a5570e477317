/* The signs that a runnable task was throttled. throttles.c explains the rule. */
#pragma once

#include "base/containers/array.h"

/* The view _throttles knows these numbers. */
enum throttle_sign {
	FAIR_TASK_HELD_UNTIL_TIMER,
	RT_TASK_HELD_UNTIL_TIMER,
	RT_TASK_HELD_AFTER_TIMER,
};

struct throttle_set {
	ARRAY(struct firing) firings;	    /* the latest of each hrtimer function */
	ARRAY(struct queue_history) queues; /* by CPU number */
	ARRAY(struct task_history) tasks;   /* by task id */
};

struct event_type;
struct model;

/* Its bindings must follow those of the spans, the switches and the waits. */
void throttles_bind(struct model *model, const struct event_type *type);
void throttles_free(struct throttle_set *set);
