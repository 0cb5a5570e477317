/* A private ftrace instance, which gives up its buffers when this process dies. */
#pragma once

#include <sys/types.h>

#include "base/containers/arena.h"
#include "base/error.h"

enum instance_kind {
	INSTANCE_OF_EVENTS,  /* it also stops tracing then */
	INSTANCE_OF_MARKERS, /* it must not: see record/markers/markers.h */
};

/* Zeroed, there is none. */
struct instance {
	struct tracefs_instance *handle;
	char *folder;
	int dead_man_fd; /* free_buffer: closing it frees the buffers; 0 if not open */
	pid_t guard;
	int lifeline_fd; /* closing it wakes the guard; 0 if there is none */
};

/* Clears the instances of dead recorders, and makes one with tracing off. */
int instance_create(struct instance *instance, const char *tracefs, enum instance_kind kind,
		    struct error *err);
/*
 * Starts a process that removes the instance if this one dies. A tracer needs that, since its hooks
 * and threads would go on in a stopped instance, and those of osnoise keep every CPU busy. So does
 * an instance that has the kernel copy every program's markers to it.
 */
int instance_guard(struct instance *instance, struct error *err);
int instance_set_clock(const struct instance *instance, const char *clock, struct error *err);
/* On failure, errno holds the cause. */
int instance_write(const struct instance *instance, const char *file, const char *text,
		   struct error *err);
/* Opens one of the instance's files. Gives the descriptor, or -1 with errno set. */
int instance_open(const struct instance *instance, const char *file, int flags, struct error *err);
/* The same for the pages of one CPU, whose reads never wait. */
int instance_open_pages(const struct instance *instance, int cpu, struct error *err);
/* Gives the text of a CPU's counts of events and losses, or NULL. */
const char *instance_statistics(const struct instance *instance, int cpu, struct arena *arena,
				struct error *err);
/* Every descriptor from instance_open() must be closed first. */
void instance_destroy(struct instance *instance);
