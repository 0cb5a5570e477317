/* The command that a recording lasts for. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

/* Zeroed, there is none. */
struct child {
	pid_t pid; /* 0 once it has ended */
	int gate;  /* the child waits for a message on this; 0 once it is closed */
	int exit_status;
};

/*
 * Forks a child that waits for command_release(). Call it before opening anything, so that the
 * child holds nothing of the recorder's. If it fails, `exit_status` is what a shell would give.
 */
int command_prepare(struct child *command, char **argv, bool stdout_is_taken, struct error *err);
/* Unless @marker_instance is empty, the command's markers are redirected to that folder. */
void command_release(struct child *command, const char *marker_instance);
/* Tells whether the command has just ended. It never waits. */
bool command_reap(struct child *command);
/* Sends SIGTERM to a command that is still there, and waits a while for it to end. */
void command_end(struct child *command);
