/* Keeps each distinct call chain once, under an id. */
#pragma once

#include "model/model.h"

struct frame {
	uint64_t address;
	const char *name;	     /* if the trace gives one */
	const struct binary *binary; /* what a user-space address lies in, or NULL */
	uint64_t file_offset;	     /* in that file */
	bool in_user;
};

/* Frames are numbered through all stacks from 1, and a stack's id is that of its first. */
struct stack {
	int64_t id;
	uint32_t depth;
	const struct frame *frames;
};

/* Gives the id of the event's call chain, or NO_VALUE if it has none. */
int64_t stacks_find(struct model *model, const struct event *event);
/* Gives the id of a chain of one frame, which is the place that a sample hit, or NO_VALUE. */
int64_t stacks_find_place(struct model *model, const struct event *event);
