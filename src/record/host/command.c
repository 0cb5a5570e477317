#include "record/host/command.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/messages.h"
#include "record/markers/redirect.h"

#define GRACE_STEPS 500
#define GRACE_STEP_US 10000

/* Gives 0, or the errno that running the program would give. */
static int check_program(const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return ENOENT;
	return S_ISREG(status.st_mode) && access(path, X_OK) == 0 ? 0 : EACCES;
}

static int search_program(const char *name)
{
	const char *folder = getenv("PATH");
	int cause = ENOENT;

	if (strchr(name, '/'))
		return check_program(name);
	for (folder = folder ? folder : "/bin:/usr/bin"; cause; folder++) {
		int length = (int)strcspn(folder, ":");
		char path[PATH_MAX];

		snprintf(path, sizeof(path), "%.*s%s%s", length, folder, length ? "/" : "", name);

		int result = check_program(path);

		if (result != ENOENT)
			cause = result;
		folder += length;
		if (!*folder)
			break;
	}
	return cause;
}

static int status_for(int cause)
{
	return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static _Noreturn void run_child(int gate, char **argv, bool stdout_is_taken)
{
	char instance[PATH_MAX] = "";

	if (read(gate, instance, sizeof(instance) - 1) < 1)
		_exit(EXIT_FAILURE);
	if (*instance)
		redirect_markers(instance);
	if (stdout_is_taken)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(argv[0], argv);

	int cause = errno;

	note("cannot run %s: %s", argv[0], strerror(cause));
	_exit(status_for(cause));
}

int command_prepare(struct child *command, char **argv, bool stdout_is_taken, struct error *err)
{
	int ends[2], cause = search_program(argv[0]);

	/* This is checked first, so that a typing error does not push the last recording aside. */
	if (cause) {
		command->exit_status = status_for(cause);
		return error_set(err, "cannot run %s: %s", argv[0], strerror(cause));
	}
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start %s", argv[0]);
	/* If SIGCHLD were ignored, the kernel would throw the exit status away. */
	signal(SIGCHLD, SIG_DFL);

	pid_t pid = fork();

	if (pid == 0) {
		close(ends[1]);
		run_child(ends[0], argv, stdout_is_taken);
	}
	if (pid < 0) {
		error_format_errno(err, "cannot start %s", argv[0]);
		close(ends[1]);
	} else {
		*command = (struct child){ .pid = pid, .gate = ends[1] };
	}
	close(ends[0]);
	return pid < 0 ? -1 : 0;
}

static void close_gate(struct child *command)
{
	if (command->gate)
		close(command->gate);
	command->gate = 0;
}

void command_release(struct child *command, const char *marker_instance)
{
	if (command->gate)
		send(command->gate, marker_instance, strlen(marker_instance) + 1, MSG_NOSIGNAL);
	close_gate(command);
}

bool command_reap(struct child *command)
{
	int status;

	if (!command->pid || waitpid(command->pid, &status, WNOHANG) != command->pid)
		return false;
	command->pid = 0;
	command->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return true;
}

void command_end(struct child *command)
{
	close_gate(command);
	if (!command->pid)
		return;
	kill(command->pid, SIGTERM);
	for (int step = 0; step < GRACE_STEPS; step++) {
		if (command_reap(command))
			return;
		usleep(GRACE_STEP_US);
	}
	note("the command, pid %d, is still running after SIGTERM", (int)command->pid);
	command->pid = 0;
}
