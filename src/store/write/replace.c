#include "store/write/replace.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/bytes.h"
#include "store/schema.h"
#include "store/write/btree.h"

enum occupant {
	OCCUPANT_NONE,
	OCCUPANT_OTHER_FILE,
	OCCUPANT_OTHER_DATABASE,
	OCCUPANT_AS_IMPORTED,
	OCCUPANT_CHANGED,
};

/* The database itself comes first. */
static const char *const suffixes[] = { "", "-wal", "-shm", "-journal" };

static enum occupant occupant_of(const char *path)
{
	uint8_t header[FILE_HEADER_SIZE] = { 0 };
	FILE *file = fopen(path, "rbe");

	if (!file)
		return errno == ENOENT ? OCCUPANT_NONE : OCCUPANT_OTHER_FILE;

	size_t size = fread(header, 1, sizeof(header), file);

	fclose(file);
	if (memcmp(header, FILE_MAGIC, sizeof(FILE_MAGIC)) != 0)
		return size ? OCCUPANT_OTHER_FILE : OCCUPANT_NONE;
	if (load_u32(header + APPLICATION_ID_OFFSET, !HOST_BIG_ENDIAN) != SCHEMA_APPLICATION_ID)
		return OCCUPANT_OTHER_DATABASE;
	return load_u32(header + CHANGE_COUNTER_OFFSET, !HOST_BIG_ENDIAN) == 1
		       ? OCCUPANT_AS_IMPORTED
		       : OCCUPANT_CHANGED;
}

int replace_check(const char *path, struct error *err)
{
	enum occupant occupant = occupant_of(path);

	if (occupant != OCCUPANT_OTHER_FILE && occupant != OCCUPANT_OTHER_DATABASE)
		return 0;
	return error_set(err, "%s exists and is not a database%s; -f replaces it anyway", path,
			 occupant == OCCUPANT_OTHER_FILE ? "" : " from kwork-analyze import");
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

	if (occupant_of(path) != OCCUPANT_CHANGED && !any_exists(path, 1))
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
