/* Recognises the files that hold another file, and the formats that people mistake for ours. */
#pragma once

#include "base/file.h"

struct wrapper {
	const char *name;
	bool (*probe)(const uint8_t *head, size_t size);
	/* Writes the inner file to the empty @out_fd. Sets @warning if only part could be saved. */
	int (*unwrap)(const struct file *outer, int out_fd, struct error *warning,
		      struct error *err);
};

/* Gives the wrapper of a file that starts with @head, or NULL. */
const struct wrapper *wrapper_find(const uint8_t *head, size_t size);

#define CTF_MESSAGE                                                                                \
	"a CTF trace, which is not read; use the perf.data or trace.dat that it was made from, "   \
	"or record again"

/*
 * If a file that starts with @head is of a well-known format that is not read, gives a message that
 * names the format and says what to do. Otherwise gives NULL.
 */
const char *foreign_format_message(const uint8_t *head, size_t size);
