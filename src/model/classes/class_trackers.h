/*
 * A class whose pairing no rule of the catalogue can describe has a tracker. Each is a file of this
 * folder, and is listed in class_trackers.c. It costs nothing until one of its events comes.
 */
#pragma once

#include "event/event_type.h"

struct model;
struct tracked_event;
struct work_class;

/* A tracker's state starts with this, and binding->detail points to it. */
struct class_state {
	const struct work_class *class;
	const struct class_tracker *tracker;
	struct class_state *next;
};

struct class_tracker {
	const char *class;
	const struct tracked_event *events; /* a name may have a `*` */
	size_t state_size;		    /* the state is zeroed at first */
	/* Either may be NULL. The first reports the spans that are still open. */
	void (*finish)(struct model *model, void *state);
	void (*free)(void *state);
};

extern const struct class_tracker syscall_tracker, lock_tracker, cstate_tracker, kvm_tracker,
	block_tracker, function_tracker, marker_tracker, timerlat_tracker;

void class_trackers_bind(struct model *model, const struct event_type *type);
/* Gives NULL until one of the tracker's events has come. */
void *class_tracker_state(const struct model *model, const struct class_tracker *tracker);
void class_trackers_finish(struct model *model);
void class_trackers_free(struct model *model);
