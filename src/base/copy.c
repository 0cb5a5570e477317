#include "base/copy.h"

#include <unistd.h>

int file_copy(const struct file *from, uint64_t offset, uint64_t size, int to_fd, struct error *err)
{
	uint64_t end = offset + size;
	uint8_t block[32 << 10];

	/* The kernel's own copy is cheaper, but refuses pipes and some pairs of file systems. */
	while (offset < end) {
		off64_t at = (off64_t)offset;
		ssize_t copied =
			copy_file_range(from->fd, &at, to_fd, NULL, MIN(end - offset, 1U << 30), 0);

		if (copied <= 0)
			break;
		offset += (uint64_t)copied;
	}
	while (offset < end) {
		size_t step = MIN(end - offset, sizeof(block));

		if (file_read(from, offset, block, step, err) < 0 ||
		    write_all(to_fd, block, step, err) < 0)
			return -1;
		offset += step;
	}
	return 0;
}
