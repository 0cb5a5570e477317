#include "base/files/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files/inputs.h"
#include "base/limits.h"

static int check_range(const struct file *file, uint64_t offset, uint64_t size, struct error *err)
{
	if (offset <= file->size && size <= file->size - offset)
		return 0;
	return error_set(
		err, "offset %" PRIu64 ": needs %" PRIu64 " bytes, but the file ends at %" PRIu64,
		offset, size, file->size);
}

int file_read(const struct file *file, uint64_t offset, void *data, size_t size, struct error *err)
{
	if (check_range(file, offset, size, err) < 0)
		return -1;
	for (size_t done = 0; done < size;) {
		ssize_t got =
			pread(file->fd, (char *)data + done, size - done, (off_t)(offset + done));

		if (got < 0 && errno != EINTR)
			return error_errno(err, "offset %" PRIu64, offset + done);
		if (got == 0)
			return error_set(err,
					 "offset %" PRIu64 ": the file shrank while it was read",
					 offset + done);
		done += (size_t)MAX(got, 0);
	}
	return 0;
}

int file_read_block(const struct file *file, uint64_t offset, uint64_t size, struct buffer *out,
		    struct error *err)
{
	if (check_range(file, offset, size, err) < 0)
		return -1;
	if (size > LIMIT_SECTION_SIZE)
		return error_limit(err,
				   "offset %" PRIu64 ": %" PRIu64
				   " bytes is past the limit of %u for one section",
				   offset, size, LIMIT_SECTION_SIZE);
	return file_read(file, offset, buffer_reset_to(out, size), size, err);
}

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

void file_close(struct file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	if (folder && *folder)
		return folder;
	return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

static int blame_temporary_folder(struct error *err)
{
	return error_errno(err, "cannot write a temporary file in %s (set TMPDIR to move it)",
			   temporary_folder());
}

int file_open_temporary(struct file *file, struct error *err)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/kwork-XXXXXX", temporary_folder());
	*file = (struct file){ .fd = mkostemp(path, O_CLOEXEC) };
	if (file->fd < 0)
		return blame_temporary_folder(err);
	unlink(path);
	return 0;
}

int file_append(struct file *file, const void *data, size_t size, struct error *err)
{
	if (write_all(file->fd, data, size, err) < 0)
		return blame_temporary_folder(err);
	file->size += size;
	return 0;
}

int write_all(int fd, const void *data, size_t size, struct error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t wrote = write(fd, (const char *)data + done, size - done);

		if (wrote < 0 && errno != EINTR)
			return error_errno(err, "cannot write");
		done += (size_t)MAX(wrote, 0);
	}
	return 0;
}

int read_all(int fd, size_t limit, struct buffer *out, struct error *err)
{
	const size_t step = (size_t)64 << 10;

	for (;;) {
		ssize_t got = read(fd, buffer_reserve(out, step), step);

		if (got < 0 && errno != EINTR)
			return error_errno(err, "cannot read");
		if (got == 0)
			return 0;
		out->size += (size_t)MAX(got, 0);
		if (out->size > limit)
			return error_limit(err, "larger than the limit of %zu bytes", limit);
	}
}

int read_path(const char *path, size_t limit, struct buffer *out, struct error *err)
{
	SCOPED(scoped_close) int fd = inputs_add(open(path, O_RDONLY | O_CLOEXEC));

	if (fd < 0)
		return error_errno(err, "%s", path);
	return read_all(fd, limit, out, err) < 0 ? error_prefix(err, "%s", path) : 0;
}
