#include "record/host/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* The kernel gives the first pid namespace this fixed inode. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU

char *read_text(struct arena *arena, const char *path_format, ...)
{
	char path[PATH_MAX], *text = NULL;
	struct buffer content = { 0 };
	struct error ignored;
	va_list args;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);

	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return NULL;
	if (read_all(fd, LIMIT_SECTION_SIZE, &content, &ignored) == 0) {
		if (content.size && content.data[content.size - 1] == '\n')
			content.size--;
		text = arena_strdup(arena, buffer_text(&content));
	}

	int cause = errno;

	close(fd);
	buffer_free(&content);
	errno = cause;
	return text;
}

int64_t read_number(const char *path, int64_t fallback)
{
	struct arena arena = { 0 };
	const char *text = read_text(&arena, "%s", path);
	int64_t number;

	if (!text || !parse_integer(text, &number))
		number = fallback;
	arena_free(&arena);
	return number;
}

static int compare_names(const void *left, const void *right)
{
	return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

int list_folder(struct arena *arena, const char *path, name_list *names, struct error *err)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	int status = 0;

	if (!folder)
		return errno == ENOENT || errno == ESRCH ? 0 : error_errno(err, "%s", path);
	while (status == 0 && (entry = readdir(folder))) {
		if (entry->d_name[0] == '.')
			continue;

		const char *name = arena_strdup(arena, entry->d_name);
		const char **slot = name ? array_push(names) : NULL;

		if (slot)
			*slot = name;
		else
			status = error_no_memory(err);
	}
	closedir(folder);
	if (names->items)
		qsort(names->items, names->count, sizeof(*names->items), compare_names);
	return status;
}

int system_cpus(const char *sysfs, const char *state, struct cpu_list *cpus, struct error *err)
{
	struct arena arena = { 0 };
	const char *text = read_text(&arena, "%s/devices/system/cpu/%s", sysfs, state);
	int status = 0;

	if (!text)
		status = error_errno(err,
				     "sysfs is needed (mount -t sysfs nodev /sys): "
				     "%s/devices/system/cpu/%s",
				     sysfs, state);
	else if (!parse_cpu_list(text, cpus))
		status = error_set(err, "%s/devices/system/cpu/%s is not a list of CPUs", sysfs,
				   state);
	arena_free(&arena);
	return status;
}

uint64_t system_memory(void)
{
	return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

bool system_has_global_pids(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) < 0 || status.st_ino == INITIAL_PID_NAMESPACE;
}

int64_t clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}
