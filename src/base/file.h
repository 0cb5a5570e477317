/* Whole reads and writes on descriptors. Messages leave the file's name to the caller. */
#pragma once

#include "base/buffer.h"

/* A file that can be read at any offset. */
struct file {
	int fd;
	uint64_t size;
};

/* Reads exactly @size bytes, or fails naming the offset. */
int file_read(const struct file *file, uint64_t offset, void *data, size_t size, struct error *err);
/* The same into @out, replacing its contents. @size is checked before it is allocated. */
int file_read_block(const struct file *file, uint64_t offset, uint64_t size, struct buffer *out,
		    struct error *err);
/* Closes it unless fd is -1. */
void file_close(struct file *file);

/* Where temporary files go: $TMPDIR, else /var/tmp, which unlike /tmp is seldom in memory. */
const char *temporary_folder(void);
/* An empty file with no name. */
int file_open_temporary(struct file *file, struct error *err);
/* Adds to a temporary file. */
int file_append(struct file *file, const void *data, size_t size, struct error *err);

int write_all(int fd, const void *data, size_t size, struct error *err);
/* Appends all that is left of @fd to @out, failing past @limit bytes. */
int read_all(int fd, size_t limit, struct buffer *out, struct error *err);
/* The same for a path, which the message names. */
int read_path(const char *path, size_t limit, struct buffer *out, struct error *err);
