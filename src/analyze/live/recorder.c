#include "analyze/live/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/messages.h"

/* The way out if the recorder is stuck. Two is too few: timeout(1) signals twice. */
#define STOPS_BEFORE_DYING 3
/* With this much room, the recorder seldom waits while a report is being printed. */
#define PIPE_SIZE (1 << 20)

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static volatile sig_atomic_t child, stops;

int recorder_exec(const char *const *words, struct error *err)
{
	char beside[PATH_MAX + sizeof(RECORDER)] = "";
	char *slash =
		readlink("/proc/self/exe", beside, PATH_MAX) > 0 ? strrchr(beside, '/') : NULL;

	if (slash) {
		memcpy(slash + 1, RECORDER, sizeof(RECORDER));
		execv(beside, (char **)words);
	}
	execvp(RECORDER, (char **)words);
	return error_errno(err, "cannot run " RECORDER ", which does the recording");
}

static void on_stop(int number)
{
	int saved = errno;

	if (++stops >= STOPS_BEFORE_DYING) {
		signal(number, SIG_DFL);
		raise(number);
	}
	if (stops == 1 && child)
		kill(child, SIGTERM);
	errno = saved;
}

static void catch_stops(void)
{
	struct sigaction action = { .sa_handler = on_stop, .sa_flags = SA_RESTART }, before;

	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		sigaction(stop_signals[i], &action, &before);
		if (stop_signals[i] == SIGHUP &&
		    before.sa_handler == SIG_IGN) /* nohup does this. */
			signal(SIGHUP, SIG_IGN);
	}
}

static _Noreturn void become_recorder(const char *const *words, pid_t parent, int out_fd)
{
	struct error err;

	if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent &&
	    dup2(out_fd, STDOUT_FILENO) >= 0 && recorder_exec(words, &err) < 0)
		message(MESSAGE_ERROR, "%s", err.message);
	_exit(EXIT_FAILURE);
}

int recorder_start(const char *const *words, struct error *err)
{
	pid_t parent = getpid();
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "cannot make a pipe");
	fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);

	pid_t pid = fork();

	if (pid == 0)
		become_recorder(words, parent, ends[1]);
	if (pid < 0)
		error_format_errno(err, "cannot start " RECORDER);
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return -1;
	}
	child = pid;
	catch_stops();
	return ends[0];
}

int recorder_finish(int pipe_fd, struct error *err)
{
	char unread[4096];
	pid_t pid = child;
	int status;

	/* It has to write its last records before it can end. */
	if (read(pipe_fd, unread, sizeof(unread)) > 0) {
		kill(pid, SIGTERM);
		while (read(pipe_fd, unread, sizeof(unread)) > 0)
			continue;
	}
	close(pipe_fd);
	child = 0;
	if (waitpid(pid, &status, 0) < 0)
		return error_errno(err, "cannot wait for " RECORDER);
	if (WIFSIGNALED(status))
		return error_set(err, RECORDER " was stopped by a signal: %s",
				 strsignal(WTERMSIG(status)));
	return WEXITSTATUS(status) ? error_set(err, RECORDER " failed") : 0;
}
