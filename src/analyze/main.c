#include <signal.h>

#include "analyze/commands/commands.h"
#include "analyze/options/command_line.h"
#include "cli/messages.h"

#define EXIT_FAILED 1
#define EXIT_USAGE 2

int main(int argc, char **argv)
{
	struct invocation call = { 0 };
	struct error err = { 0 };
	int status = command_line_parse(&call, argc, argv, &err);

	/* Past a file size limit, a write then fails with a message. */
	signal(SIGXFSZ, SIG_IGN);
	if (status == 0)
		status = call.command->run(&call, &err);
	if (status < 0)
		message(MESSAGE_ERROR, "%s", err.message);
	if (status == WRONG_USAGE)
		message(MESSAGE_NOTE, "kwork-analyze %s%s--help shows the usage",
			call.command == commands[0] ? "" : call.command->name,
			call.command == commands[0] ? "" : " ");
	invocation_free(&call);
	return status == WRONG_USAGE ? EXIT_USAGE : status < 0 ? EXIT_FAILED : status;
}
