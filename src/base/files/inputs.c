#include "base/files/inputs.h"

#include <sys/stat.h>

#include "base/containers/intern.h"

/* An entry's `data` is set while the file counts as an input. */
static struct intern_set inodes;

/* Gives NULL for a file that has no contents to lose. The files of /proc claim to be such. */
static struct interned *entry_of(const struct stat *status)
{
	const uint64_t key[] = { status->st_dev, status->st_ino };

	return S_ISREG(status->st_mode) && status->st_size ? intern(&inodes, key, sizeof(key))
							   : NULL;
}

static struct interned *entry_at(const char *path)
{
	struct stat status;

	return path && stat(path, &status) == 0 ? entry_of(&status) : NULL;
}

static void mark(struct interned *entry, bool is_input)
{
	if (entry)
		entry->data = is_input ? entry : NULL;
}

int inputs_add(int fd)
{
	struct stat status;

	if (fd >= 0 && fstat(fd, &status) == 0)
		mark(entry_of(&status), true);
	return fd;
}

void inputs_add_path(const char *path)
{
	mark(entry_at(path), true);
}

void inputs_remove_path(const char *path)
{
	mark(entry_at(path), false);
}

int inputs_check_output(const char *path, struct error *err)
{
	const struct interned *entry = entry_at(path);

	if (!entry || !entry->data)
		return 0;
	return error_set(err,
			 "%s is the input, or another file that this command reads, and is left as "
			 "it is; choose another -o",
			 path);
}
