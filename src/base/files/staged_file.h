/* An output that appears under its name only when whole. Until then an old file stays as it is. */
#pragma once

#include "base/error.h"

struct staged_file {
	int fd;
	char *path;	 /* with symbolic links followed; NULL for a stream */
	char *temporary; /* the name that it has just before it gets `path` */
	bool has_temporary_name;
};

/* Refuses a path that leads to one of the process's inputs. Errors name the path. */
int staged_file_open(struct staged_file *file, const char *path, struct error *err);
/* Does the same, but the new file gets @mode, and not the mode of the one it replaces. */
int staged_file_open_with_mode(struct staged_file *file, const char *path, unsigned mode,
			       struct error *err);
/* Syncs it, names it and closes it. After a failure nothing is left of it. */
int staged_file_commit(struct staged_file *file, struct error *err);
void staged_file_discard(struct staged_file *file);
