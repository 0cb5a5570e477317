#include "record/host/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files/file.h"

/* The kernel gives the first namespace of each kind a fixed inode. */
#define INITIAL_CGROUP_NAMESPACE 0xeffffffbU
#define INITIAL_PID_NAMESPACE 0xeffffffcU

char *read_text(struct arena *arena, const char *path_format, ...)
{
	SCOPED(buffer_free) struct buffer content = { 0 };
	char path[PATH_MAX];
	struct error ignored;
	va_list args;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);

	SCOPED(scoped_close) int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || read_all(fd, LIMIT_SECTION_SIZE, &content, &ignored) < 0)
		return NULL;
	if (content.size && content.data[content.size - 1] == '\n')
		content.size--;
	return arena_strdup(arena, buffer_text(&content));
}

int64_t read_number(const char *path, int64_t fallback)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	const char *text = read_text(&arena, "%s", path);
	int64_t number;

	return text && parse_integer(text, &number) ? number : fallback;
}

uint64_t number_after(const char *text, const char *label)
{
	const char *at = text ? strstr(text, label) : NULL;

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

static int compare_names(const void *left, const void *right)
{
	return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

int list_folder(struct arena *arena, const char *path, name_list *names, struct error *err)
{
	DIR *folder = opendir(path);

	if (!folder)
		return errno == ENOENT || errno == ESRCH ? 0 : error_errno(err, "%s", path);
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			*array_push(names) = arena_strdup(arena, entry->d_name);
	closedir(folder);
	if (names->items)
		qsort(names->items, names->count, sizeof(*names->items), compare_names);
	return 0;
}

int system_cpus(const char *sysfs, const char *state, struct cpu_list *cpus, struct error *err)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	const char *path = arena_printf(&arena, "%s/devices/system/cpu/%s", sysfs, state);
	const char *text = read_text(&arena, "%s", path);

	if (!text)
		return error_errno(err, "sysfs is needed (mount -t sysfs nodev /sys): %s", path);
	return parse_cpu_list(text, cpus) ? 0 : error_set(err, "%s is not a list of CPUs", path);
}

uint64_t system_memory(void)
{
	return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static bool is_in_namespace(const char *link, ino_t inode)
{
	struct stat status;

	return stat(link, &status) < 0 || status.st_ino == inode;
}

bool system_has_global_pids(void)
{
	return is_in_namespace("/proc/self/ns/pid", INITIAL_PID_NAMESPACE);
}

bool system_has_global_cgroups(void)
{
	return is_in_namespace("/proc/self/ns/cgroup", INITIAL_CGROUP_NAMESPACE);
}

bool system_find_clock(const char *name, clockid_t *id)
{
	static const struct {
		const char *name;
		clockid_t id;
	} clocks[] = {
		{ "mono", CLOCK_MONOTONIC },
		{ "mono_raw", CLOCK_MONOTONIC_RAW },
		{ "boot", CLOCK_BOOTTIME },
		{ "tai", CLOCK_TAI },
	};

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		if (!strcmp(name, clocks[i].name)) {
			*id = clocks[i].id;
			return true;
		}
	}
	return false;
}

int64_t clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int open_perf_event(struct perf_event_attr *attr, int32_t tid, int cpu, int leader_fd)
{
	attr->size = sizeof(*attr);
	return (int)syscall(SYS_perf_event_open, attr, tid, cpu, leader_fd, PERF_FLAG_FD_CLOEXEC);
}
