#include "base/files/output_path.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parse.h"

/* The kernel follows no more than this either. */
#define MOST_LINKS 40

const char *folder_of(const char *path, char room[PATH_MAX])
{
	snprintf(room, PATH_MAX, "%s", path);
	return dirname(room);
}

/* Gives the number of our own descriptor that @path names, or -1. */
static int descriptor_at(const char *path)
{
	char room[PATH_MAX], folder[PATH_MAX], own[PATH_MAX];
	const char *name = strrchr(path, '/');
	struct stat named, ours;
	int64_t number;

	if (!parse_integer(name ? name + 1 : path, &number) || number < 0 || number > INT_MAX ||
	    !realpath(folder_of(path, room), folder) || !realpath("/proc/self/fd", own))
		return -1;

	/* The folder may be that of our thread, or of the shell from which we have the descriptor.
	 */
	bool is_shared = !fnmatch("/proc/*/fd", folder, 0) && stat(path, &named) == 0 &&
			 fstat((int)number, &ours) == 0 && named.st_dev == ours.st_dev &&
			 named.st_ino == ours.st_ino;

	return is_shared || !strcmp(folder, own) ? (int)number : -1;
}

/* realpath() would fail on a dangling link and pass over a descriptor. Gives 0 or an errno. */
static int follow_links(struct output_path *output)
{
	char link[PATH_MAX], *target = output->target;

	for (int links = 0; links < MOST_LINKS; links++) {
		output->descriptor = descriptor_at(target);

		ssize_t size = output->descriptor < 0 ? readlink(target, link, sizeof(link)) : -1;

		if (size <= 0)
			return 0;

		const char *slash = link[0] == '/' ? NULL : strrchr(target, '/');
		size_t kept = slash ? (size_t)(slash + 1 - target) : 0;

		if (kept + (size_t)size >= PATH_MAX)
			return ENAMETOOLONG;
		memcpy(target + kept, link, (size_t)size);
		target[kept + (size_t)size] = '\0';
	}
	return ELOOP;
}

int output_path_resolve(struct output_path *output, const char *path, struct error *err)
{
	struct stat status;
	int cause = snprintf(output->target, PATH_MAX, "%s", path) < PATH_MAX ? follow_links(output)
									      : ENAMETOOLONG;

	if (cause) {
		errno = cause;
		return error_errno(err, "cannot write %s", path);
	}
	output->is_stream =
		output->descriptor >= 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
	/* Another process's pipe is a link to no path, which only the kernel can follow. */
	if (output->is_stream)
		snprintf(output->target, PATH_MAX, "%s", path);
	return 0;
}

int output_path_open_stream(const struct output_path *output)
{
	return output->descriptor >= 0 ? fcntl(output->descriptor, F_DUPFD_CLOEXEC, 3)
				       : open(output->target, O_WRONLY | O_CLOEXEC);
}

int open_folder_of(const char *path, int flags, unsigned mode)
{
	char room[PATH_MAX];

	return open(folder_of(path, room), flags | O_CLOEXEC, mode);
}

int sync_folder_of(const char *path)
{
	SCOPED(scoped_close) int fd = open_folder_of(path, O_RDONLY | O_DIRECTORY, 0);

	/* A folder may be writable but not readable, and some file systems cannot sync one. */
	if (fd < 0)
		return errno == EACCES ? 0 : -1;
	return fsync(fd) < 0 && errno != EINVAL ? -1 : 0;
}
