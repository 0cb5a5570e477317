#include "analyze/export/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyze/io/destination.h"
#include "base/files/file.h"
#include "base/files/inputs.h"
#include "base/limits.h"

const char *const export_suffixes[] = {
	[COMPRESSION_NONE] = ".csv",
	[COMPRESSION_ZLIB] = ".csv.gz",
	[COMPRESSION_ZSTD] = ".csv.zst",
};

int make_folder(const char *path, struct error *err)
{
	return mkdir(path, 0777) < 0 && errno != EEXIST ? error_errno(err, "cannot create %s", path)
							: 0;
}

int remove_file(const char *path, struct error *err)
{
	if (inputs_check_output(path, err) < 0)
		return -1;
	return unlink(path) < 0 && errno != ENOENT && errno != ENOTDIR
		       ? error_errno(err, "cannot remove %s", path)
		       : 0;
}

int read_own_file(const char *path, struct buffer *text, struct error *err)
{
	text->size = 0;
	if (access(path, F_OK) < 0)
		return 0;
	if (read_path(path, LIMIT_SECTION_SIZE, text, err) < 0)
		return -1;
	inputs_remove_path(path);
	return 0;
}

int write_own_file(const char *path, const char *text, struct error *err)
{
	struct destination *out = destination_open(path, err);

	if (!out)
		return -1;
	sink_put_text(&out->sink, text);
	return destination_close(out, 0, err);
}

int folder_lock(const struct export_folder *folder, struct error *err)
{
	const char *path = folder_entry(folder, RECORDS_FOLDER "/lock");

	if (make_folder(folder->path, err) < 0 ||
	    make_folder(folder_entry(folder, RECORDS_FOLDER), err) < 0)
		return -1;

	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);

	if (fd >= 0 && flock(fd, LOCK_EX) == 0)
		return fd;
	scoped_close(&fd);
	return error_errno(err, "cannot lock %s", path);
}

const char *folder_find_file(const struct export_folder *folder, const char *stem)
{
	for (size_t i = 0; i < ARRAY_SIZE(export_suffixes); i++) {
		const char *path = arena_printf(folder->arena, "%s%s", stem, export_suffixes[i]);

		if (access(path, F_OK) == 0)
			return path;
	}
	return NULL;
}

int folder_remove_files(const struct export_folder *folder, const char *stem, int kept,
			struct error *err)
{
	for (int i = 0; i < (int)ARRAY_SIZE(export_suffixes); i++)
		if (i != kept &&
		    remove_file(arena_printf(folder->arena, "%s%s", stem, export_suffixes[i]),
				err) < 0)
			return -1;
	return 0;
}

void folder_list(const struct export_folder *folder, const char *path, struct word_list *names)
{
	SCOPED(scoped_free) struct dirent **entries = NULL;
	int count = scandir(path, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		if (entries[i]->d_name[0] != '.')
			*array_push(names) = arena_strdup(folder->arena, entries[i]->d_name);
		free(entries[i]);
	}
}
