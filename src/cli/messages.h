/* What goes to standard error. */
#pragma once

#include "base/util.h"

enum message_kind {
	MESSAGE_NOTE,
	MESSAGE_WARNING,
	MESSAGE_ERROR,
};

/* One line. Control characters are escaped, since names in it may come from a file. */
void message(enum message_kind kind, const char *format, ...) PRINTF_LIKE(2, 3);

/* A bar that appears on a terminal once a job has taken a second. Any message clears it. */
void progress_start(void);
void progress_show(uint64_t done, uint64_t total);
void progress_clear(void);
/* Since progress_start(). */
double progress_seconds(void);
