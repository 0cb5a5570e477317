/* Files that hold another file. */
#pragma once

#include "base/file.h"

struct wrapper {
	const char *name;
	bool (*probe)(const uint8_t *head, size_t size);
	/* Writes the inner file to the empty @out_fd. Sets @warning if only part could be saved. */
	int (*unwrap)(const struct file *outer, int out_fd, struct error *warning,
		      struct error *err);
};

/* The wrapper of a file that starts with @head, or NULL. */
const struct wrapper *wrapper_find(const uint8_t *head, size_t size);
