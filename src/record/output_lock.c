#include "record/output_lock.h"

#include <fcntl.h>
#include <string.h>
#include <zlib.h>

#include "base/files/output_path.h"

/* Each name in a folder stands for one byte of the folder, at an offset that is the name's CRC. */
static off_t byte_for(const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;

	return (off_t)crc32_z(0, (const Bytef *)name, strlen(name));
}

/*
 * A folder opens only for reading, and so takes only shared locks. A recorder therefore takes its
 * lock first and then looks for another. Of two that start together, at most one goes on.
 */
static void lock_byte(int fd, off_t byte)
{
	fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_RDLCK, .l_start = byte, .l_len = 1 });
}

static bool another_holds(int fd, off_t byte)
{
	struct flock probe = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };

	return fcntl(fd, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}

int output_lock_name(const char *path)
{
	int folder = open_folder_of(path, O_RDONLY | O_DIRECTORY, 0);

	if (folder >= 0)
		lock_byte(folder, byte_for(path));
	return folder;
}

void output_lock_journal(int fd)
{
	lock_byte(fd, 0);
}

bool output_is_locked(const char *path, int own_lock)
{
	if (own_lock >= 0 && another_holds(own_lock, byte_for(path)))
		return true;

	SCOPED(scoped_close) int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	return fd >= 0 && another_holds(fd, 0);
}
