/* Call chains, each kept once. */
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

/* The id of the event's call chain, or NO_VALUE if it has none. */
int64_t stacks_find(struct model *model, const struct event *event);
/* The id of a chain of one frame, the place that a sample hit. NO_VALUE without stacks. */
int64_t stacks_find_place(struct model *model, const struct event *event);
