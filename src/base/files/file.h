/* Whole reads and writes on descriptors. Messages leave the file's name to the caller. */
#pragma once

#include "base/containers/buffer.h"

/* A file that can be read at any offset. */
struct file {
	int fd;
	uint64_t size;
};

/* Reads exactly @size bytes, or fails naming the offset. */
int file_read(const struct file *file, uint64_t offset, void *data, size_t size, struct error *err);
/* Does the same into @out, whose contents it replaces. @size is checked before it is allocated. */
int file_read_block(const struct file *file, uint64_t offset, uint64_t size, struct buffer *out,
		    struct error *err);
/* Writes part of @from to @to_fd. */
int file_copy(const struct file *from, uint64_t offset, uint64_t size, int to_fd,
	      struct error *err);
/* Closes the file unless its fd is -1. */
void file_close(struct file *file);

/* Temporary files go in $TMPDIR, or else in /var/tmp, which unlike /tmp is seldom in memory. */
const char *temporary_folder(void);
/* Opens an empty file that has no name, and so vanishes when it is closed. */
int file_open_temporary(struct file *file, struct error *err);
/* Adds to a temporary file. */
int file_append(struct file *file, const void *data, size_t size, struct error *err);

int write_all(int fd, const void *data, size_t size, struct error *err);
/* Appends all that is left of @fd to @out, failing past @limit bytes. */
int read_all(int fd, size_t limit, struct buffer *out, struct error *err);
/* Does the same for a path, which it notes as an input and names in any message. */
int read_path(const char *path, size_t limit, struct buffer *out, struct error *err);
