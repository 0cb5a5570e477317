#include "record/ftrace/instance.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tracefs.h>
#include <unistd.h>

#include "cli/messages.h"
#include "record/host/privilege.h"
#include "record/host/system.h"

#define NAME_PREFIX "kwork-record-"
#define NAME_ATTEMPTS 100
#define LOCK_ATTEMPTS 1000
#define LOCK_PAUSE_US 10000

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

static bool is_ours(const char *name)
{
	size_t length = strlen(NAME_PREFIX);

	return !strncmp(name, NAME_PREFIX, length) && name[length] &&
	       !name[length + strspn(name + length, "0123456789")];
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

static int make_instance(struct instance *instance, const char *folder, int folder_fd,
			 struct error *err)
{
	char name[32];

	/* A recorder in another container may have our pid. */
	for (int attempt = 0;; attempt++) {
		snprintf(name, sizeof(name), NAME_PREFIX "%d", (int)getpid() + attempt);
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
	return instance_write(instance, "options/disable_on_free", "1", err);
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

int instance_create(struct instance *instance, const char *tracefs, struct error *err)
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
	return make_instance(instance, folder, folder_fd, err);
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
	tracefs_put_tracing_file(instance->folder);
	tracefs_instance_free(instance->handle);
	*instance = (struct instance){ 0 };
}
