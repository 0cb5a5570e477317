/* Runs kwork-record: the one beside this program, or else the one on the PATH. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

#define RECORDER "kwork-record"

/* Becomes the recorder, or fails. @words is its argv. */
int recorder_exec(const char *const *words, struct error *err);
/*
 * Starts it as a child, and gives the pipe from its standard output, or -1. From then on Ctrl-C
 * stops the child and not this process, and the child stops when this process dies.
 */
int recorder_start(const char *const *words, struct error *err);
/* Closes the pipe, stops the child if need be, and fails unless it succeeded. */
int recorder_finish(int pipe_fd, struct error *err);
