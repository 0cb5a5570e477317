/* Turns signals into something that poll() can wait for. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct caught_signals {
	bool stop; /* SIGINT, SIGTERM or SIGHUP */
	bool save; /* SIGUSR2 */
};

/* Gives a descriptor that is readable after any of these or SIGCHLD; or -1. */
int signals_catch(struct error *err);
/* What has arrived since the last call. */
struct caught_signals signals_take(void);
