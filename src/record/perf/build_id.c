#include "record/perf/build_id.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cursor.h"

#define NOTES_SIZE 4096
#define MOST_SEGMENTS 32

static size_t search_notes(int fd, uint64_t offset, uint64_t size, uint8_t id[PERF_BUILD_ID_SIZE])
{
	uint8_t notes[NOTES_SIZE];
	ssize_t got = pread(fd, notes, MIN(size, sizeof(notes)), (off_t)offset);
	struct cursor cur = cursor_over(notes, (size_t)MAX(got, 0), 0, false);

	while (cursor_left(&cur)) {
		uint64_t name_size = cursor_u32(&cur);
		uint64_t body_size = cursor_u32(&cur);
		uint32_t type = cursor_u32(&cur);
		const uint8_t *name = cursor_bytes(&cur, roundup(name_size, 4));
		const uint8_t *body = cursor_bytes(&cur, roundup(body_size, 4));

		if (body && type == NT_GNU_BUILD_ID && name_size == 4 && !memcmp(name, "GNU", 4) &&
		    body_size <= PERF_BUILD_ID_SIZE) {
			memcpy(id, body, body_size);
			return body_size;
		}
	}
	return 0;
}

size_t build_id_of_kernel(const char *sysfs, uint8_t id[PERF_BUILD_ID_SIZE])
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/kernel/notes", sysfs);

	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return 0;

	size_t size = search_notes(fd, 0, NOTES_SIZE, id);

	close(fd);
	return size;
}

/* Files of another word size than ours have no id here. */
static size_t search_segments(int fd, uint8_t id[PERF_BUILD_ID_SIZE])
{
	ElfW(Phdr) segments[MOST_SEGMENTS];
	ElfW(Ehdr) header;
	size_t size = 0;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof(*segments))
		return 0;

	ssize_t got = pread(fd, segments, sizeof(segments), (off_t)header.e_phoff);
	size_t count = MIN((size_t)MAX(got, 0) / sizeof(*segments), header.e_phnum);

	for (size_t i = 0; i < count && !size; i++)
		if (segments[i].p_type == PT_NOTE)
			size = search_notes(fd, segments[i].p_offset, segments[i].p_filesz, id);
	return size;
}

size_t build_id_of_file(const char *path, uint8_t id[PERF_BUILD_ID_SIZE])
{
	struct stat status;

	/* Processes map devices too, and opening one can have effects. */
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return 0;

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return 0;

	size_t size = search_segments(fd, id);

	close(fd);
	return size;
}
