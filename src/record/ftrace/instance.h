/* A private ftrace instance, which stops tracing when this process dies. */
#pragma once

#include "base/error.h"

/* Zeroed, there is none. */
struct instance {
	struct tracefs_instance *handle;
	char *folder;
	int dead_man_fd; /* free_buffer: closing it stops tracing; 0 if not open */
};

/* Clears the instances of dead recorders, and makes one with tracing off. */
int instance_create(struct instance *instance, const char *tracefs, struct error *err);
/* On failure, errno holds the cause. */
int instance_write(const struct instance *instance, const char *file, const char *text,
		   struct error *err);
/* Opens one of the instance's files. Gives the descriptor, or -1 with errno set. */
int instance_open(const struct instance *instance, const char *file, int flags, struct error *err);
/* Every descriptor from instance_open() must be closed first. */
void instance_destroy(struct instance *instance);
