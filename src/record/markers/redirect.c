#include "record/markers/redirect.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "record/host/system.h"

bool redirect_is_transparent(void)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	bool is_shared = false;

	/* Each line is "ID PARENT DEVICE ROOT MOUNT_POINT OPTIONS [shared:N] ...". */
	for (char *rest = read_text(&arena, "/proc/self/mountinfo"); rest;) {
		const char *line = strsep(&rest, "\n");
		char point[3];

		if (sscanf(line, "%*s %*s %*s %*s %2s", point) == 1 && !strcmp(point, "/"))
			is_shared = strstr(line, " shared:");
	}
	return is_shared;
}

void redirect_markers(const char *instance)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	const char *ours = arena_printf(&arena, "%s/trace_marker", instance);
	const char *tops[] = { arena_printf(&arena, "%s/../..", instance), "/sys/kernel/tracing",
			       "/sys/kernel/debug/tracing" };

	if (unshare(CLONE_NEWNS) < 0)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(tops); i++) {
		const char *theirs = arena_printf(&arena, "%s/trace_marker", tops[i]);

		/* Unless tracefs is made a slave first, the new mount would spread to everyone. */
		if (access(theirs, F_OK) == 0 && mount(NULL, tops[i], NULL, MS_SLAVE, NULL) == 0)
			mount(ours, theirs, NULL, MS_BIND, NULL);
	}
}
