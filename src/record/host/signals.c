#include "record/host/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/*
 * This many stop signals end the process at once, as the way out of a write that is stuck. Two
 * would be too few, since timeout(1) signals twice.
 */
#define STOPS_BEFORE_DYING 3

static int ends[2] = { -1, -1 };

static bool is_stop(int number)
{
	return number == SIGINT || number == SIGTERM || number == SIGHUP;
}

static void on_signal(int number)
{
	static volatile sig_atomic_t stops;
	int saved = errno;
	char byte = (char)number;

	if (is_stop(number) && ++stops >= STOPS_BEFORE_DYING) {
		signal(number, SIG_DFL);
		raise(number);
	}
	/* If the pipe is full, the loop has reason enough to wake. */
	(void)!write(ends[1], &byte, 1);
	errno = saved;
}

int signals_catch(struct error *err)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR2, SIGCHLD };
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART }, before;
	sigset_t wanted;

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
		return error_errno(err, "cannot make a pipe");
	sigemptyset(&wanted);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		sigaddset(&wanted, numbers[i]);
		sigaction(numbers[i], &action, &before);
		if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN) /* nohup */
			signal(SIGHUP, SIG_IGN);
	}
	sigprocmask(SIG_UNBLOCK, &wanted, NULL);
	/* Both become failed writes, which leave time to clean up. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	return ends[0];
}

struct caught_signals signals_take(void)
{
	struct caught_signals caught = { 0 };
	char byte;

	while (read(ends[0], &byte, 1) == 1) {
		caught.stop |= is_stop(byte);
		caught.save |= byte == SIGUSR2;
	}
	return caught;
}
