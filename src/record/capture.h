/* One recording, from the first check to the summary. */
#pragma once

#include "record/backend.h"

/* Gives the program's exit status, having printed any error. */
int capture_run(const struct backend *backend, struct options *options, const struct plan *plan);
