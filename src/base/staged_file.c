#include "base/staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/inputs.h"
#include "base/output_path.h"

static int choose_temporary_name(struct staged_file *file)
{
	if (asprintf(&file->temporary, "%s.%ld.part", file->path, (long)getpid()) >= 0)
		return 0;
	file->temporary = NULL;
	return -1;
}

static void forget_temporary_name(struct staged_file *file)
{
	int cause = errno;

	free(file->temporary);
	file->temporary = NULL;
	errno = cause;
}

/* A file with no name vanishes however the program dies. Not every file system has them. */
static int create(struct staged_file *file, mode_t mode)
{
	int fd = access("/proc/self/fd", F_OK) == 0
			 ? open_folder_of(file->path, O_TMPFILE | O_RDWR, mode)
			 : -1;

	if (fd >= 0 || choose_temporary_name(file) < 0)
		return fd;
	fd = open(file->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
	if (fd < 0)
		forget_temporary_name(file);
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
	if (output.is_stream)
		file->fd = output_path_open_stream(&output);
	else if ((file->path = strdup(output.target)))
		file->fd = create(file, mode);
	if (file->fd >= 0)
		return 0;
	error_format_errno(err, "cannot write %s", path);
	staged_file_discard(file);
	return -1;
}

static int give_name(struct staged_file *file)
{
	char link[64];

	if (fsync(file->fd) < 0)
		return -1;
	if (!file->temporary) {
		snprintf(link, sizeof(link), "/proc/self/fd/%d", file->fd);
		if (choose_temporary_name(file) < 0)
			return -1;
		if (linkat(AT_FDCWD, link, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) < 0) {
			forget_temporary_name(file);
			return -1;
		}
	}
	if (rename(file->temporary, file->path) < 0)
		return -1;
	forget_temporary_name(file);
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
	if (file->temporary)
		unlink(file->temporary);
	if (file->fd >= 0)
		close(file->fd);
	free(file->temporary);
	free(file->path);
	*file = (struct staged_file){ .fd = -1 };
}
