#include "store/write/replace.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "store/schema.h"
#include "store/write/btree.h"

/* The database itself comes first. */
static const char *const suffixes[] = { "", "-wal", "-shm", "-journal" };

/* Gives false if the file is absent or empty. */
static bool read_header(const char *path, struct file_header *header)
{
	uint8_t bytes[FILE_HEADER_SIZE] = { 0 };
	FILE *file = fopen(path, "rbe");
	size_t size = file ? fread(bytes, 1, sizeof(bytes), file) : 0;

	*header = file_header_read(bytes, size);
	if (!file)
		return errno != ENOENT;
	fclose(file);
	return size;
}

int replace_check(const char *path, struct error *err)
{
	struct file_header header;

	if (!read_header(path, &header) || header.application_id == SCHEMA_APPLICATION_ID)
		return 0;
	return error_set(err, "%s exists and is not a database%s; -f replaces it anyway", path,
			 header.is_database ? " from kwork-analyze import" : "");
}

/* Whether @stem exists with any of the suffixes from the @first on. */
static bool any_exists(const char *stem, size_t first)
{
	char path[PATH_MAX];
	struct stat status;

	for (size_t i = first; i < ARRAY_SIZE(suffixes); i++)
		if (snprintf(path, sizeof(path), "%s%s", stem, suffixes[i]) < PATH_MAX &&
		    lstat(path, &status) == 0)
			return true;
	return false;
}

int replace_set_aside(const char *path, char kept[PATH_MAX], struct error *err)
{
	char from[PATH_MAX + 16], to[PATH_MAX + 16];
	struct file_header header;

	read_header(path, &header);
	if (!(header.application_id == SCHEMA_APPLICATION_ID && header.was_changed) &&
	    !any_exists(path, 1))
		return 0;
	if (strlen(path) > PATH_MAX - 32)
		return error_set(err, "%s: the name is too long to keep the old file beside it",
				 path);
	snprintf(kept, PATH_MAX, "%s.old", path);
	for (unsigned number = 2; any_exists(kept, 0); number++)
		snprintf(kept, PATH_MAX, "%s.old%u", path, number);
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		snprintf(from, sizeof(from), "%s%s", path, suffixes[i]);
		snprintf(to, sizeof(to), "%s%s", kept, suffixes[i]);
		if (rename(from, to) < 0 && errno != ENOENT)
			return error_errno(err, "cannot rename %s to %s", from, to);
	}
	return 1;
}
