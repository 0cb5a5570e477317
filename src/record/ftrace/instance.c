#include "record/ftrace/instance.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <tracefs.h>
#include <unistd.h>

#include "cli/messages.h"
#include "record/host/privilege.h"
#include "record/host/system.h"

#define NAME_ATTEMPTS 100
#define LOCK_ATTEMPTS 1000
#define LOCK_PAUSE_US 10000
#define WAKE_AT_PERCENT "25"

/* An instance starts with the top buffer's options, which are someone else's choice. */
static const struct {
	const char *file;
	const char *value;
} preferences[] = {
	/* Overwriting marks the page after a loss; dropping new events would leave no mark. */
	{ "options/overwrite", "1" },	   { "options/record-cmd", "1" },
	{ "options/record-tgid", "1" },	   { "options/stacktrace", "0" },
	{ "options/userstacktrace", "0" }, { "buffer_percent", WAKE_AT_PERCENT },
	{ "options/markers", "1" },
};

static const char *const name_prefixes[] = {
	[INSTANCE_OF_EVENTS] = "kwork-record-",
	[INSTANCE_OF_MARKERS] = "kwork-markers-",
};

int instance_open(const struct instance *instance, const char *file, int flags, struct error *err)
{
	int fd = tracefs_instance_file_open(instance->handle, file, flags | O_CLOEXEC);

	if (fd < 0)
		error_format_errno(err, "%s/%s", instance->folder, file);
	return fd;
}

int instance_write(const struct instance *instance, const char *file, const char *text,
		   struct error *err)
{
	SCOPED(scoped_close) int fd = instance_open(instance, file, O_WRONLY, err);

	if (fd < 0)
		return -1;
	for (size_t done = 0, size = strlen(text); done < size;) {
		ssize_t wrote = write(fd, text + done, size - done);
		int cause = wrote ? errno : EIO;

		if (wrote > 0) {
			done += (size_t)wrote;
		} else if (cause != EINTR) {
			error_format(err, "cannot write '%s' to %s/%s: %s", text, instance->folder,
				     file, strerror(cause));
			errno = cause;
			return -1;
		}
	}
	return 0;
}

int instance_set_clock(const struct instance *instance, const char *clock, struct error *err)
{
	if (instance_write(instance, "trace_clock", clock, err) == 0)
		return 0;
	if (errno != EINVAL)
		return -1;

	SCOPED(arena_free) struct arena arena = { 0 };
	const char *known = read_text(&arena, "%s/trace_clock", instance->folder);

	return error_set(err, "--clock: this kernel has no clock '%s', only: %s", clock,
			 known ? known : "");
}

int instance_open_pages(const struct instance *instance, int cpu, struct error *err)
{
	char file[64];

	snprintf(file, sizeof(file), "per_cpu/cpu%d/trace_pipe_raw", cpu);
	return instance_open(instance, file, O_RDONLY | O_NONBLOCK, err);
}

const char *instance_statistics(const struct instance *instance, int cpu, struct arena *arena,
				struct error *err)
{
	const char *text = read_text(arena, "%s/per_cpu/cpu%d/stats", instance->folder, cpu);

	if (!text)
		error_format_errno(err, "%s/per_cpu/cpu%d/stats", instance->folder, cpu);
	return text;
}

static bool is_ours(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(name_prefixes); i++) {
		size_t length = strlen(name_prefixes[i]);

		if (!strncmp(name, name_prefixes[i], length))
			return name[length] && !name[length + strspn(name + length, "0123456789")];
	}
	return false;
}

/*
 * The kernel refuses to remove an instance while any of its files is open, and a live recorder
 * holds one. Unlike a pid, that holds across containers.
 */
static void clear_dead_instances(const char *folder, int folder_fd)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	SCOPED(scoped_free) name_list names = { 0 };
	struct error ignored;

	list_folder(&arena, folder, &names, &ignored);
	for (size_t i = 0; i < names.count; i++)
		if (is_ours(names.items[i]))
			unlinkat(folder_fd, names.items[i], AT_REMOVEDIR);
}

static int explain_refusal(const char *folder, struct error *err)
{
	if (privilege_explain_tracefs("trace in", folder, err) < 0)
		return -1;
	if (errno == EROFS)
		return error_set(err,
				 "%s is read-only: run mount -o remount,rw on tracefs, or give "
				 "--backend perf",
				 folder);
	return error_errno(err, "cannot make an ftrace instance (--backend perf needs none): %s",
			   folder);
}

static int make_instance(struct instance *instance, enum instance_kind kind, const char *folder,
			 int folder_fd, struct error *err)
{
	char name[32];

	/* A recorder in another container may have our pid. */
	for (int attempt = 0;; attempt++) {
		snprintf(name, sizeof(name), "%s%d", name_prefixes[kind], (int)getpid() + attempt);
		if (mkdirat(folder_fd, name, 0700) == 0)
			break;
		if (errno != EEXIST || attempt == NAME_ATTEMPTS)
			return explain_refusal(folder, err);
	}
	instance->handle = tracefs_instance_alloc(NULL, name);
	if (!instance->handle)
		return error_errno(err, "%s/%s", folder, name);
	instance->folder = allocated(tracefs_instance_get_dir(instance->handle));

	int fd = instance_open(instance, "free_buffer", O_WRONLY, err);

	if (fd < 0)
		return -1;
	instance->dead_man_fd = fd;
	if (instance_write(instance, "tracing_on", "0", err) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(preferences); i++)
		if (instance_write(instance, preferences[i].file, preferences[i].value, err) < 0 &&
		    errno != ENOENT)
			return -1;
	return instance_write(instance, "options/disable_on_free",
			      kind == INSTANCE_OF_EVENTS ? "1" : "0", err);
}

/*
 * Keeps another recorder from clearing our instance before we hold it. Gives false if the lock
 * could not be had in time.
 */
static bool lock_instances(int folder_fd)
{
	for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
		if (flock(folder_fd, LOCK_EX | LOCK_NB) == 0)
			return true;
		if (errno != EWOULDBLOCK)
			break;
		usleep(LOCK_PAUSE_US);
	}
	return false;
}

int instance_create(struct instance *instance, const char *tracefs, enum instance_kind kind,
		    struct error *err)
{
	char folder[PATH_MAX];

	/* Left to itself, libtracefs would mount tracefs. */
	snprintf(folder, sizeof(folder), "%s", tracefs);
	if (tracefs_set_tracing_dir(folder) < 0)
		memory_exhausted();
	snprintf(folder, sizeof(folder), "%s/instances", tracefs);

	SCOPED(scoped_close) int folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (folder_fd < 0)
		return explain_refusal(folder, err);
	if (lock_instances(folder_fd))
		clear_dead_instances(folder, folder_fd);
	return make_instance(instance, kind, folder, folder_fd, err);
}

/* The kernel closes a dead process's files one by one, so the instance may be busy for a moment. */
static _Noreturn void run_guard(const struct instance *instance, int lifeline)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	name_list descriptors = { 0 };
	struct error ignored;
	char byte;

	setsid();
	list_folder(&arena, "/proc/self/fd", &descriptors, &ignored);
	for (size_t i = 0; i < descriptors.count; i++) {
		int fd = (int)strtol(descriptors.items[i], NULL, 10);

		if (fd != lifeline)
			close(fd);
	}
	if (read(lifeline, &byte, 1) == 0)
		for (int i = 0; i < LOCK_ATTEMPTS && rmdir(instance->folder) < 0 && errno == EBUSY;
		     i++)
			usleep(LOCK_PAUSE_US);
	_exit(EXIT_SUCCESS);
}

int instance_guard(struct instance *instance, struct error *err)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "cannot make a pipe");
	instance->guard = fork();
	if (!instance->guard) {
		close(ends[1]);
		run_guard(instance, ends[0]);
	}
	instance->lifeline_fd = ends[1];
	if (instance->guard < 0)
		error_format_errno(err, "cannot start a process");
	close(ends[0]);
	return instance->guard < 0 ? -1 : 0;
}

void instance_destroy(struct instance *instance)
{
	if (instance->dead_man_fd)
		close(instance->dead_man_fd);
	/* Another recorder may have cleared it in the moment since. */
	if (instance->handle && tracefs_instance_destroy(instance->handle) < 0 && errno != ENOENT &&
	    errno != ENODEV)
		note("cannot remove %s: %s; the next recording will", instance->folder,
		     strerror(errno));
	if (instance->lifeline_fd)
		close(instance->lifeline_fd);
	if (instance->guard > 0)
		waitpid(instance->guard, NULL, 0);
	tracefs_put_tracing_file(instance->folder);
	tracefs_instance_free(instance->handle);
	*instance = (struct instance){ 0 };
}
