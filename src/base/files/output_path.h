/* Where the path of an output really leads. */
#pragma once

#include <limits.h>

#include "base/error.h"

struct output_path {
	/* After symbolic links. The file need not exist, as behind a dangling link. */
	char target[PATH_MAX];
	/* The open descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or -1. */
	int descriptor;
	/* It is a descriptor, a device or a pipe: it is written in place, and never replaced. */
	bool is_stream;
};

int output_path_resolve(struct output_path *output, const char *path, struct error *err);
/* Gives a new descriptor for a stream, or -1. It keeps the offset and O_APPEND of an old one. */
int output_path_open_stream(const struct output_path *output);
/* The folder that holds @path. The text may be in @room. */
const char *folder_of(const char *path, char room[PATH_MAX]);
/* Opens the folder that holds @path, with the flags and mode of open(). */
int open_folder_of(const char *path, int flags, unsigned mode);
/* Makes the latest change of the name @path outlast a power cut. Sets errno if it fails. */
int sync_folder_of(const char *path);
