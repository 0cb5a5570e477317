#include "formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/inputs.h"
#include "base/limits.h"
#include "formats/foreign.h"
#include "formats/unwrap.h"

/* A compressed journal has two wrappings, and nothing in use has more. */
#define MOST_WRAPPINGS 4

/* Leaves the old file in @copy, for the caller to close. */
static void exchange_file(struct input *input, struct file *copy)
{
	struct file old = input->file;

	input->file = *copy;
	input->is_temporary = true;
	*copy = old;
}

static int copy_stream(struct input *input, struct error *err)
{
	SCOPED(file_close) struct file copy = { .fd = -1 };
	uint8_t block[64 << 10];
	ssize_t got;

	if (file_open_temporary(&copy, err) < 0)
		return -1;
	while ((got = TEMP_FAILURE_RETRY(read(input->file.fd, block, sizeof(block)))) > 0)
		if (file_append(&copy, block, (size_t)got, err) < 0)
			return -1;
	if (got < 0)
		return error_errno(err, "cannot read");
	exchange_file(input, &copy);
	return 0;
}

/* LTTng puts the kernel's part of a session in a folder of its own. */
static bool holds_ctf(int folder_fd)
{
	return !faccessat(folder_fd, "metadata", F_OK, 0) ||
	       !faccessat(folder_fd, "kernel/metadata", F_OK, 0);
}

bool input_is_plain_folder(const char *path)
{
	SCOPED(scoped_close) int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct stat data;

	return fd >= 0 && !holds_ctf(fd) &&
	       (fstatat(fd, "data", &data, 0) < 0 || S_ISDIR(data.st_mode));
}

static int make_seekable(struct input *input, struct error *err)
{
	struct stat status;

	if (fstat(input->file.fd, &status) < 0)
		return error_errno(err, "cannot read");
	if (S_ISDIR(status.st_mode)) {
		int fd = openat(input->file.fd, "data", O_RDONLY | O_CLOEXEC);

		if (fd < 0 && errno == ENOENT && holds_ctf(input->file.fd))
			return error_set(err, CTF_MESSAGE);
		if (fd < 0 && errno == ENOENT)
			return error_set(
				err,
				"a folder, and not one from perf record; name one trace in it");
		if (fd < 0)
			return error_errno(err, "a folder, and not one from perf record: data");
		close(input->file.fd);
		input->file.fd = fd;
		input->folder = input->name;
		if (fstat(fd, &status) < 0)
			return error_errno(err, "cannot read data");
	}
	inputs_add(input->file.fd);
	input->file.size = (uint64_t)status.st_size;
	/* Files in /proc and tracefs claim to be empty. */
	return S_ISREG(status.st_mode) && status.st_size ? 0 : copy_stream(input, err);
}

static int strip_wrappings(struct input *input, struct error *err)
{
	for (int layers = 0; layers <= MOST_WRAPPINGS; layers++) {
		input->head_size = (size_t)MIN(input->file.size, sizeof(input->head));
		if (file_read(&input->file, 0, input->head, input->head_size, err) < 0)
			return -1;

		struct wrapper wrapper = wrapper_find(input->head, input->head_size);
		SCOPED(file_close) struct file inner = { .fd = -1 };

		if (!wrapper.name)
			return refuse_foreign_format(input->head, input->head_size, err);
		if (file_open_temporary(&inner, err) < 0)
			return -1;
		if (wrapper.unwrap(&input->file, inner.fd, &input->warning, err) < 0)
			return error_prefix(err, "%s", wrapper.name);
		inner.size = (uint64_t)lseek(inner.fd, 0, SEEK_END);
		exchange_file(input, &inner);
	}
	return error_limit(err, "wrapped more than the limit of %d times", MOST_WRAPPINGS);
}

int input_open(struct input *input, const char *path, struct error *err)
{
	bool from_stdin = !strcmp(path, "-");

	*input = (struct input){ .name = from_stdin ? "standard input" : path,
				 .path = path,
				 .is_temporary = from_stdin };
	input->file.fd = from_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
				    : open(path, O_RDONLY | O_CLOEXEC);
	if (input->file.fd < 0)
		return error_errno(err, "%s", input->name);
	if (make_seekable(input, err) < 0 || strip_wrappings(input, err) < 0) {
		input_close(input);
		return error_prefix(err, "%s", input->name);
	}
	return 0;
}

void input_close(struct input *input)
{
	file_close(&input->file);
}

int input_read_whole(const char *path, struct buffer *text, struct error *err)
{
	SCOPED(input_close) struct input input = { .file.fd = -1 };

	if (input_open(&input, path, err) < 0)
		return -1;
	if (input.file.size > LIMIT_SECTION_SIZE)
		return error_set(err, "%s: larger than the limit of 256 MiB", path);
	if (file_read_block(&input.file, 0, input.file.size, text, err) < 0)
		return error_prefix(err, "%s", path);
	return 0;
}
