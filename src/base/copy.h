/* Part of one file onto the end of another. */
#pragma once

#include "base/file.h"

int file_copy(const struct file *from, uint64_t offset, uint64_t size, int to_fd,
	      struct error *err);
