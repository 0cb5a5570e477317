#include "store/read/fd_vfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define VFS_NAME "kwork-fd"
#define PATH_PREFIX "/kwork-descriptor/"

struct fd_file {
	sqlite3_file base;
	int fd;
};

static sqlite3_vfs *usual_vfs;

static int read_bytes(sqlite3_file *file, void *data, int size, sqlite3_int64 offset)
{
	ssize_t got = pread(((struct fd_file *)file)->fd, data, (size_t)size, offset);

	if (got < 0)
		return SQLITE_IOERR_READ;
	memset((char *)data + got, 0, (size_t)(size - got));
	return got == size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int get_size(sqlite3_file *file, sqlite3_int64 *size)
{
	struct stat status;

	if (fstat(((struct fd_file *)file)->fd, &status) < 0)
		return SQLITE_IOERR_FSTAT;
	*size = status.st_size;
	return SQLITE_OK;
}

static int do_nothing(sqlite3_file *file)
{
	(void)file;
	return SQLITE_OK;
}

static int ignore_level(sqlite3_file *file, int level)
{
	(void)level;
	return do_nothing(file);
}

static int control(sqlite3_file *file, int operation, void *argument)
{
	(void)file, (void)operation, (void)argument;
	return SQLITE_NOTFOUND;
}

/* For an immutable file SQLite seeks no journal and never writes. */
static int characteristics(sqlite3_file *file)
{
	(void)file;
	return SQLITE_IOCAP_IMMUTABLE;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
		     int *out_flags)
{
	static const sqlite3_io_methods methods = {
		.iVersion = 1,
		.xClose = do_nothing,
		.xRead = read_bytes,
		.xSync = ignore_level,
		.xFileSize = get_size,
		.xLock = ignore_level,
		.xUnlock = ignore_level,
		.xFileControl = control,
		.xDeviceCharacteristics = characteristics,
	};

	(void)vfs;
	if (!name || strncmp(name, PATH_PREFIX, strlen(PATH_PREFIX)) != 0)
		return usual_vfs->xOpen(usual_vfs, name, file, flags, out_flags);
	file->pMethods = &methods;
	((struct fd_file *)file)->fd = (int)strtol(name + strlen(PATH_PREFIX), NULL, 10);
	if (out_flags)
		*out_flags = SQLITE_OPEN_READONLY;
	return SQLITE_OK;
}

int fd_vfs_open(int fd, sqlite3 **db)
{
	static sqlite3_vfs vfs;
	char path[64];

	if (!usual_vfs && (usual_vfs = sqlite3_vfs_find(NULL))) {
		vfs = *usual_vfs;
		vfs.zName = VFS_NAME;
		vfs.xOpen = open_file;
		sqlite3_vfs_register(&vfs, 0);
	}
	snprintf(path, sizeof(path), PATH_PREFIX "%d", fd);
	return sqlite3_open_v2(path, db, READING_FLAGS, VFS_NAME);
}
