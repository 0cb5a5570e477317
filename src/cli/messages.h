/* Writes what either program has to say to standard error. It is for the main thread only. */
#pragma once

#include "base/util.h"

enum message_kind {
	MESSAGE_PLAIN, /* It has no label, as the recorder's messages never do. */
	MESSAGE_NOTE,
	MESSAGE_WARNING,
	MESSAGE_ERROR,
};

/* Sets the program's name, with which every message starts, and handles a want of memory. */
void messages_start(const char *program);
/* From now on, each message starts with @name, which is that of a file. */
void messages_set_subject(const char *name);
/* Writes one line. Control characters are escaped, since names in it may come from a file. */
void message(enum message_kind kind, const char *format, ...) PRINTF_LIKE(2, 3);
#define note(...) message(MESSAGE_PLAIN, __VA_ARGS__)

/* A bar appears on a terminal once a job has taken a second. Any message clears it. */
void progress_start(void);
void progress_show(uint64_t done, uint64_t total);
void progress_clear(void);
/* Gives the time since progress_start(). */
double progress_seconds(void);
