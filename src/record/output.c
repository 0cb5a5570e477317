#include "record/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/journal/unwrap.h"

#define FILE_MODE 0600
#define LONGEST_SUFFIX 24

static const char *folder_of(const char *path, char room[PATH_MAX])
{
	snprintf(room, PATH_MAX, "%s", path);
	return dirname(room);
}

/* Links such as /dev/stdout may lead to a regular file, but must never be renamed. */
static bool is_descriptor_link(const char *path)
{
	struct stat status;

	return (!strncmp(path, "/dev/", 5) || !strncmp(path, "/proc/", 6)) &&
	       lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static bool is_stdout(const struct stat *file)
{
	struct stat out;

	return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file->st_dev &&
	       out.st_ino == file->st_ino;
}

int output_init(struct output *output, const char *path, struct error *err)
{
	char room[PATH_MAX];
	struct stat status;

	*output = (struct output){ .path = path, .name = path, .journal.fd = -1 };
	if (!strcmp(path, "-")) {
		output->name = "standard output";
		output->is_stream = output->takes_stdout = true;
		if (isatty(STDOUT_FILENO))
			return error_set(err, "standard output is a terminal: pipe it, or name a "
					      "file with -o");
		return 0;
	}
	if (strlen(path) >= PATH_MAX - LONGEST_SUFFIX)
		return error_set(err, "the output's name is too long");
	if (stat(path, &status) == 0) {
		if (S_ISDIR(status.st_mode))
			return error_set(err, "%s is a folder: name a file with -o", path);
		output->is_stream = !S_ISREG(status.st_mode) || is_descriptor_link(path);
		output->takes_stdout = output->is_stream && is_stdout(&status);
	}
	if (!output->is_stream && faccessat(AT_FDCWD, folder_of(path, room), W_OK, AT_EACCESS) < 0)
		return error_errno(err, "cannot create %s (-o names another file)", path);
	return 0;
}

static int open_stream(const struct output *output, struct error *err)
{
	int fd = strcmp(output->path, "-") ? open(output->path, O_WRONLY | O_CLOEXEC)
					   : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);

	return fd < 0 ? error_errno(err, "%s", output->name) : fd;
}

/* 1 if there was a file to move to @old, 0 if not, or -1. */
static int move_aside(const char *path, char old[PATH_MAX], struct error *err)
{
	snprintf(old, PATH_MAX, "%s.old", path);
	if (rename(path, old) == 0)
		return 1;
	return errno == ENOENT ? 0 : error_errno(err, "cannot rename %s to %s", path, old);
}

int output_create(struct output *output, struct error *err)
{
	struct journal_writer *journal = &output->journal;
	char old[PATH_MAX];

	if (journal->fd >= 0)
		return 0;
	if (output->is_stream) {
		journal->fd = open_stream(output, err);
		return journal->fd < 0 ? -1 : output_flush(output, false, err);
	}

	int moved = move_aside(output->path, old, err);

	if (moved < 0)
		return -1;
	journal->fd = open(output->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
	if (journal->fd < 0) {
		error_format_errno(err, "cannot create %s", output->path);
	} else if (output_flush(output, false, err) == 0) {
		return 0;
	} else {
		unlink(output->path);
		close(journal->fd);
		journal->fd = -1;
	}
	if (moved)
		rename(old, output->path);
	return -1;
}

int output_flush(struct output *output, bool to_disk, struct error *err)
{
	if (journal_flush(&output->journal, err) < 0)
		return output->journal.written ? -1 : error_prefix(err, "%s", output->name);
	if (to_disk && fdatasync(output->journal.fd) < 0 && errno != EINVAL) {
		output->journal.write_failed = true;
		return error_errno(err, "cannot write");
	}
	return 0;
}

/* Where the file system allows it the new file has no name, so that a kill leaves nothing. */
static int open_replacement(const char *path, const char *temporary, bool *is_named)
{
	char room[PATH_MAX];
	int fd = access("/proc/self/fd", X_OK) < 0
			 ? -1
			 : open(folder_of(path, room), O_TMPFILE | O_WRONLY | O_CLOEXEC, FILE_MODE);

	*is_named = fd < 0;
	return fd >= 0 ? fd : open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
}

static int give_name(int fd, const char *name)
{
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	return linkat(AT_FDCWD, link, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

/* Gives the size of the new file, or -1. What was at @path stays until the new one is on disk. */
static int64_t replace_by_standard_file(const struct file *journal, const char *path, bool keep_old,
					struct error *warning, struct error *err)
{
	char temporary[PATH_MAX], old[PATH_MAX];
	bool is_named;

	snprintf(temporary, sizeof(temporary), "%s.%d.tmp", path, (int)getpid());

	int fd = open_replacement(path, temporary, &is_named);

	if (fd < 0)
		return error_errno(err, "cannot create %s", temporary);

	int status = journal_unwrap(journal, fd, warning, err);
	int64_t size = lseek(fd, 0, SEEK_CUR);

	if (status == 0 && fdatasync(fd) < 0 && errno != EINVAL)
		status = error_errno(err, "cannot write");
	if (status == 0 && !is_named) {
		is_named = give_name(fd, temporary) == 0;
		if (!is_named)
			status = error_errno(err, "cannot create %s", temporary);
	}
	if (status == 0 && keep_old && move_aside(path, old, err) < 0)
		status = -1;
	if (status == 0 && rename(temporary, path) < 0)
		status = error_errno(err, "cannot rename %s", temporary);
	if (status < 0 && is_named)
		unlink(temporary);
	close(fd);
	return status < 0 ? -1 : size;
}

int output_publish(struct output *output, struct error *err)
{
	struct file journal = { output->journal.fd, output->journal.written };
	struct error still_recording;

	if (output->is_stream || output->keeps_journal) {
		output->size = journal.size;
		return 0;
	}

	int64_t size =
		replace_by_standard_file(&journal, output->path, false, &still_recording, err);

	if (size < 0) {
		output->journal.write_failed = true;
		return -1;
	}
	output->size = (uint64_t)size;
	output->is_published = true;
	return 0;
}

void output_close(struct output *output)
{
	if (output->path && output->journal.fd >= 0)
		close(output->journal.fd);
	journal_writer_free(&output->journal);
}

static int open_journal(const char *path, struct file *journal, struct error *err)
{
	uint8_t head[JOURNAL_MAGIC_SIZE];
	struct stat status;

	journal->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (journal->fd < 0 || fstat(journal->fd, &status) < 0)
		return error_errno(err, "cannot read");
	if (!S_ISREG(status.st_mode))
		return error_set(err, "not a regular file: save a stream first");
	journal->size = (uint64_t)status.st_size;
	if (file_read(journal, 0, head, sizeof(head), err) < 0 ||
	    !journal_probe(head, sizeof(head)))
		return error_set(err, "not a journal; a finished recording needs no recovery");
	return 0;
}

int output_recover(const char *from, const char *to, struct error *warning, struct error *err)
{
	struct file journal = { .fd = -1 };
	struct output output;
	int status = 0;

	if (open_journal(from, &journal, err) < 0) {
		status = error_prefix(err, "%s", from);
	} else if (output_init(&output, to, err) < 0) {
		status = -1;
	} else if (!output.is_stream) {
		if (replace_by_standard_file(&journal, to, true, warning, err) < 0)
			status = error_prefix(err, "%s", from);
	} else {
		struct file stream = { .fd = open_stream(&output, err) };

		if (stream.fd < 0 || journal_unwrap(&journal, stream.fd, warning, err) < 0)
			status = error_prefix(err, "%s", from);
		file_close(&stream);
	}
	file_close(&journal);
	return status;
}
