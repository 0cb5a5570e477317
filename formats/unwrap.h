/* Recognises the files that hold another file, and takes that one out. */
#pragma once

#include "base/files/file.h"

struct wrapper {
	const char *name;
	/* Writes the inner file to the empty @out_fd. Sets @warning if only part could be saved. */
	int (*unwrap)(const struct file *outer, int out_fd, struct error *warning,
		      struct error *err);
};

/* Gives the wrapper of a file that starts with @head, or a zeroed one. */
struct wrapper wrapper_find(const uint8_t *head, size_t size);
