/*
 * Appends bytes to a file. Once the file proves long, a second thread makes the system calls, in
 * which the kernel spends about a quarter of an import's time.
 */
#pragma once

#include "base/relay.h"

/* Set `fd`, and perhaps `will_sync`, and leave the rest zero. It must not move once it is used. */
struct write_behind {
	int fd;
	bool will_sync; /* The disk is given the bytes early, so that an fsync() has little to do.
			 */
	size_t batch_count;
	bool is_relayed; /* While it is set, the members below the relay are the other thread's. */
	struct relay relay;
	size_t unsynced;
	bool failed;
	struct error error;
};

/* Takes the contents of @bytes and leaves it empty. A failure may show only in a later call. */
int write_behind_put(struct write_behind *writer, struct buffer *bytes, struct error *err);
/* Waits until all is written. It must be called before the file is used or closed. */
int write_behind_finish(struct write_behind *writer, struct error *err);
