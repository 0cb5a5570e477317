#include "record/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/staged_file.h"
#include "formats/journal/unwrap.h"
#include "record/output_lock.h"

/* A recording holds the kernel's addresses and what every task did, so it is its owner's alone. */
#define FILE_MODE 0600

static int check_stream(struct output *output, struct error *err)
{
	int fd = output->path.descriptor;
	struct stat stream, out;

	/* One of our own files would soon take the number of a closed descriptor. */
	if ((fd >= 0 ? fstat(fd, &stream) : stat(output->path.target, &stream)) < 0)
		return error_errno(err, "cannot write %s", output->name);
	if (S_ISDIR(stream.st_mode))
		return error_set(err, "%s is a folder: name a file with -o", output->name);
	if (fd >= 0 && isatty(fd))
		return error_set(err, "%s is a terminal: pipe it, or name a file with -o",
				 output->name);
	output->takes_stdout = fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == stream.st_dev &&
			       out.st_ino == stream.st_ino;
	return 0;
}

static int refuse_locked(const char *name, struct error *err)
{
	return error_set(
		err,
		"another kwork-record is writing %s: stop it first, or name another file with -o",
		name);
}

static int claim_file(struct output *output, struct error *err)
{
	const char *target = output->path.target;
	char folder[PATH_MAX];

	if (faccessat(AT_FDCWD, folder_of(target, folder), W_OK, AT_EACCESS) < 0)
		return error_errno(err, "cannot create %s (-o names another file)", output->name);
	snprintf(output->old_path, sizeof(output->old_path), "%s.old", target);
	output->name_lock = output_lock_name(target);
	if (output_is_locked(target, output->name_lock))
		return refuse_locked(output->name, err);
	if (output_is_locked(output->old_path, output->name_lock))
		return refuse_locked(output->old_path, err);
	return 0;
}

int output_init(struct output *output, const char *path, struct error *err)
{
	*output = (struct output){ .name = path, .name_lock = -1, .journal.fd = -1 };
	if (!strcmp(path, "-")) {
		output->name = "standard output";
		output->path.descriptor = STDOUT_FILENO;
		output->path.is_stream = true;
	} else if (output_path_resolve(&output->path, path, err) < 0) {
		return -1;
	}
	return output->path.is_stream ? check_stream(output, err) : claim_file(output, err);
}

static int open_stream(const struct output *output, struct error *err)
{
	int fd = output_path_open_stream(&output->path);

	return fd < 0 ? error_errno(err, "%s", output->name) : fd;
}

/* Gives 1 if there was a file to move to NAME.old, 0 if there was none, or -1. */
static int move_aside(const struct output *output, struct error *err)
{
	if (rename(output->path.target, output->old_path) == 0)
		return 1;
	if (errno == ENOENT)
		return 0;
	return error_errno(err, "cannot rename %s to %s", output->name, output->old_path);
}

/* After a failure, no file is left. */
static int create_journal(struct output *output, struct error *err)
{
	struct journal_writer *journal = &output->journal;

	journal->fd = open(output->path.target, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
	if (journal->fd < 0)
		return error_errno(err, "cannot create %s", output->name);
	output_lock_journal(journal->fd);
	if (output_flush(output, false, err) == 0)
		return 0;
	unlink(output->path.target);
	close(journal->fd);
	journal->fd = -1;
	return -1;
}

int output_create(struct output *output, struct error *err)
{
	if (output->journal.fd >= 0)
		return 0;
	if (output->path.is_stream) {
		output->journal.fd = open_stream(output, err);
		return output->journal.fd < 0 ? -1 : output_flush(output, false, err);
	}

	int moved = move_aside(output, err);
	int status = moved < 0 ? -1 : create_journal(output, err);

	if (status < 0 && moved > 0)
		rename(output->old_path, output->path.target);
	return status;
}

/* Sets errno. A pipe cannot be synced, and need not be. */
static int sync_journal(struct output *output)
{
	if (fdatasync(output->journal.fd) < 0 && errno != EINVAL)
		return -1;
	if (output->path.is_stream || output->is_name_synced)
		return 0;
	output->is_name_synced = true;
	return sync_folder_of(output->path.target);
}

int output_flush(struct output *output, bool to_disk, struct error *err)
{
	if (journal_flush(&output->journal, err) < 0)
		return output->journal.written ? -1 : error_prefix(err, "%s", output->name);
	if (to_disk && sync_journal(output) < 0) {
		output->journal.write_failed = true;
		return error_errno(err, "cannot write");
	}
	return 0;
}

/* Writes the standard form of @journal to @file, which the caller then commits. */
static int stage_standard_file(struct output *output, const struct file *journal,
			       struct staged_file *file, struct error *warning, struct error *err)
{
	if (staged_file_open_with_mode(file, output->path.target, FILE_MODE, err) < 0)
		return -1;
	if (journal_unwrap(journal, file->fd, warning, err) < 0) {
		staged_file_discard(file);
		return -1;
	}
	output->size = (uint64_t)lseek(file->fd, 0, SEEK_CUR);
	return 0;
}

int output_publish(struct output *output, struct error *err)
{
	const struct file journal = { output->journal.fd, output->journal.written };
	struct error still_recording;
	struct staged_file file;

	if (output->path.is_stream || output->keeps_journal) {
		output->size = journal.size;
		return 0;
	}
	if (stage_standard_file(output, &journal, &file, &still_recording, err) < 0 ||
	    staged_file_commit(&file, err) < 0) {
		output->journal.write_failed = true;
		return -1;
	}
	output->is_published = true;
	return 0;
}

void output_close(struct output *output)
{
	if (output->name && output->journal.fd >= 0)
		close(output->journal.fd);
	if (output->name && output->name_lock >= 0)
		close(output->name_lock);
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

static int recover_to_stream(const struct output *output, const struct file *journal,
			     struct error *warning, struct error *err)
{
	SCOPED(scoped_close) int fd = open_stream(output, err);

	return fd < 0 ? -1 : journal_unwrap(journal, fd, warning, err);
}

static int recover_to_file(struct output *output, const struct file *journal, struct error *warning,
			   struct error *err)
{
	struct staged_file file;

	if (stage_standard_file(output, journal, &file, warning, err) < 0)
		return -1;

	int moved = move_aside(output, err);
	int status = moved < 0 ? -1 : staged_file_commit(&file, err);

	if (status < 0 && moved > 0)
		rename(output->old_path, output->path.target);
	staged_file_discard(&file);
	return status;
}

int output_recover(const char *from, const char *to, struct error *warning, struct error *err)
{
	SCOPED(file_close) struct file journal = { .fd = -1 };
	SCOPED(output_close) struct output output = { 0 };

	if (open_journal(from, &journal, err) < 0)
		return error_prefix(err, "%s", from);
	if (output_init(&output, to, err) < 0)
		return -1;
	if ((output.path.is_stream ? recover_to_stream(&output, &journal, warning, err)
				   : recover_to_file(&output, &journal, warning, err)) < 0)
		return error_prefix(err, "%s", from);
	return 0;
}
