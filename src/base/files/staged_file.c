#include "base/files/staged_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/inputs.h"
#include "base/files/output_path.h"

/* A file with no name vanishes however the program dies. Not every file system has them. */
static int create(struct staged_file *file, mode_t mode)
{
	int fd = access("/proc/self/fd", F_OK) == 0
			 ? open_folder_of(file->path, O_TMPFILE | O_RDWR, mode)
			 : -1;

	if (asprintf(&file->temporary, "%s.%ld.part", file->path, (long)getpid()) < 0)
		memory_exhausted();
	if (fd < 0) {
		fd = open(file->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
		file->has_temporary_name = fd >= 0;
	}
	return fd;
}

int staged_file_open(struct staged_file *file, const char *path, struct error *err)
{
	struct stat status;
	unsigned mode = stat(path, &status) == 0 ? status.st_mode & 0777 : 0666;

	return staged_file_open_with_mode(file, path, mode, err);
}

int staged_file_open_with_mode(struct staged_file *file, const char *path, unsigned mode,
			       struct error *err)
{
	struct output_path output;

	*file = (struct staged_file){ .fd = -1 };
	if (inputs_check_output(path, err) < 0 || output_path_resolve(&output, path, err) < 0)
		return -1;
	file->path = output.is_stream ? NULL : allocated(strdup(output.target));
	file->fd = output.is_stream ? output_path_open_stream(&output) : create(file, mode);
	if (file->fd >= 0)
		return 0;
	error_format_errno(err, "cannot write %s", path);
	staged_file_discard(file);
	return -1;
}

static int give_name(struct staged_file *file)
{
	char link[64];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", file->fd);
	if (fsync(file->fd) < 0)
		return -1;
	/* linkat() cannot replace a file, so the temporary name comes first. */
	if (!file->has_temporary_name &&
	    linkat(AT_FDCWD, link, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) < 0)
		return -1;
	file->has_temporary_name = true;
	if (rename(file->temporary, file->path) < 0)
		return -1;
	file->has_temporary_name = false;
	return sync_folder_of(file->path);
}

int staged_file_commit(struct staged_file *file, struct error *err)
{
	/* Some inputs, such as programs with symbols, are found only while the output is made. */
	int status = inputs_check_output(file->path, err);

	if (status == 0 && file->path && give_name(file) < 0)
		status = error_errno(err, "cannot write %s", file->path);
	staged_file_discard(file);
	return status;
}

void staged_file_discard(struct staged_file *file)
{
	if (file->has_temporary_name)
		unlink(file->temporary);
	if (file->fd >= 0)
		close(file->fd);
	free(file->temporary);
	free(file->path);
	*file = (struct staged_file){ .fd = -1 };
}
