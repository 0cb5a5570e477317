#include <signal.h>

#include "analyze/commands/commands.h"
#include "analyze/options/command_line.h"
#include "base/inputs.h"
#include "cli/messages.h"

#define EXIT_FAILED 1
#define EXIT_USAGE 2

/* A file that the user names is kept from -o even if the command turns out not to need it. */
static void note_inputs(const struct invocation *call)
{
	static const char *const options[] = { "input", "kallsyms", "vmlinux", "formats_from",
					       "query_file" };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		inputs_add_path(parameter_text(call, options[i]));
	for (size_t i = 0; (call->command->traits & READS_TRACE) && i < call->operands.count; i++)
		inputs_add_path(call->operands.items[i]);
}

int main(int argc, char **argv)
{
	struct invocation call = { 0 };
	struct error err = { 0 };

	messages_start("kwork-analyze");

	int status = command_line_parse(&call, argc, argv, &err);

	/* Past a file size limit, a write then fails with a message. */
	signal(SIGXFSZ, SIG_IGN);
	if (status == 0) {
		note_inputs(&call);
		status = call.command->run(&call, &err);
	}
	if (status < 0)
		message(MESSAGE_ERROR, "%s", err.message);
	if (status == WRONG_USAGE && call.command &&
	    strcmp(call.command->name, DEFAULT_COMMAND) != 0)
		message(MESSAGE_NOTE, "kwork-analyze %s --help shows the usage",
			call.command->name);
	else if (status == WRONG_USAGE)
		message(MESSAGE_NOTE, "kwork-analyze --help shows the usage");
	invocation_free(&call);
	return status == WRONG_USAGE ? EXIT_USAGE : status < 0 ? EXIT_FAILED : status;
}
