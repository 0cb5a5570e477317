#include "record/perf/build_id.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"

#define NOTES_SIZE 4096
#define MOST_SEGMENTS 32

static struct build_id search_notes(int fd, uint64_t offset, uint64_t size)
{
	uint8_t notes[NOTES_SIZE];
	ssize_t got = pread(fd, notes, MIN(size, sizeof(notes)), (off_t)offset);

	return build_id_from_notes(notes, (size_t)MAX(got, 0));
}

/* Files of another word size than ours have no id here. */
static struct build_id search_segments(int fd)
{
	ElfW(Phdr) segments[MOST_SEGMENTS];
	ElfW(Ehdr) header;
	struct build_id id = { 0 };

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof(*segments))
		return (struct build_id){ 0 };

	ssize_t got = pread(fd, segments, sizeof(segments), (off_t)header.e_phoff);
	size_t count = MIN((size_t)MAX(got, 0) / sizeof(*segments), header.e_phnum);

	for (size_t i = 0; i < count && !id.size; i++)
		if (segments[i].p_type == PT_NOTE)
			id = search_notes(fd, segments[i].p_offset, segments[i].p_filesz);
	return id;
}

struct build_id build_id_of_file(const char *path)
{
	struct stat status;

	/* Processes map devices too, and opening one can have effects. */
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return (struct build_id){ 0 };

	SCOPED(scoped_close) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return fd < 0 ? (struct build_id){ 0 } : search_segments(fd);
}
