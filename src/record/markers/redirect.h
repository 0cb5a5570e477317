/* Puts an instance's trace_marker in the place of the top-level one, for one process's family. */
#pragma once

#include <stdbool.h>

/* Tells whether a redirected command would still share its mounts with the rest of the system. */
bool redirect_is_transparent(void);
/*
 * Gives the calling process a mount namespace, in which the trace_marker of the folder @instance
 * covers the top-level one. Without CAP_SYS_ADMIN nothing changes, and markers_warn() tells of it.
 */
void redirect_markers(const char *instance);
