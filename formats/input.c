#include "formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/inputs.h"
#include "base/limits.h"
#include "formats/unwrap.h"

/* A compressed journal has two wrappings, and nothing in use has more. */
#define MOST_WRAPPINGS 4

static void replace_file(struct input *input, struct file copy)
{
	file_close(&input->file);
	input->file = copy;
	input->is_temporary = true;
}

static int spool(struct input *input, struct error *err)
{
	uint8_t block[64 << 10];
	struct file copy;
	ssize_t got;

	if (file_open_temporary(&copy, err) < 0)
		return -1;
	while ((got = read(input->file.fd, block, sizeof(block)))) {
		if (got < 0 && errno == EINTR)
			continue;
		if ((got < 0 ? error_errno(err, "cannot read")
			     : file_append(&copy, block, (size_t)got, err)) < 0) {
			file_close(&copy);
			return -1;
		}
	}
	replace_file(input, copy);
	return 0;
}

/* LTTng puts the kernel's part of a session in a folder of its own. */
static bool holds_ctf(int folder_fd)
{
	return !faccessat(folder_fd, "metadata", F_OK, 0) ||
	       !faccessat(folder_fd, "kernel/metadata", F_OK, 0);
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
	return S_ISREG(status.st_mode) && status.st_size ? 0 : spool(input, err);
}

static int strip_wrappings(struct input *input, struct error *err)
{
	for (int layers = 0; layers <= MOST_WRAPPINGS; layers++) {
		input->head_size = (size_t)MIN(input->file.size, sizeof(input->head));
		if (file_read(&input->file, 0, input->head, input->head_size, err) < 0)
			return -1;

		const struct wrapper *wrapper = wrapper_find(input->head, input->head_size);
		struct file inner;
		struct stat status;

		if (!wrapper) {
			const char *foreign = foreign_format_message(input->head, input->head_size);

			return foreign ? error_set(err, "%s", foreign) : 0;
		}
		if (file_open_temporary(&inner, err) < 0)
			return -1;
		if (wrapper->unwrap(&input->file, inner.fd, &input->warning, err) < 0 ||
		    (fstat(inner.fd, &status) < 0 && error_errno(err, "temporary file"))) {
			file_close(&inner);
			return error_prefix(err, "%s", wrapper->name);
		}
		inner.size = (uint64_t)status.st_size;
		replace_file(input, inner);
	}
	return error_limit(err, "wrapped more than the limit of %d times", MOST_WRAPPINGS);
}

int input_open(struct input *input, const char *path, struct error *err)
{
	bool from_stdin = !strcmp(path, "-");

	*input = (struct input){ .name = from_stdin ? "standard input" : path,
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
	struct input input;

	if (input_open(&input, path, err) < 0)
		return -1;

	int status = input.file.size > LIMIT_SECTION_SIZE
			     ? error_set(err, "larger than the limit of 256 MiB")
			     : file_read_block(&input.file, 0, input.file.size, text, err);

	input_close(&input);
	return status < 0 ? error_prefix(err, "%s", path) : 0;
}
