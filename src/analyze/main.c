#include <malloc.h>
#include <signal.h>
#include <sqlite3.h>

#include "analyze/commands/commands.h"
#include "analyze/fleet/several.h"
#include "analyze/options/command_line.h"
#include "analyze/options/options.h"
#include "base/files/inputs.h"
#include "cli/messages.h"
#include "store/schema_load.h"

/* A file that the user names is kept from -o even if the command turns out not to need it. */
static void note_inputs(const struct invocation *call)
{
	const struct option_spec *option;

	for (size_t at = 0; (option = next_option(call->command, &at));)
		if (option_names_input(option))
			inputs_add_path(parameter_text(call, option->name));
	for (size_t i = 0; (call->command->traits & READS_TRACE) && i < call->operands.count; i++)
		inputs_add_path(call->operands.items[i]);
}

int main(int argc, char **argv)
{
	SCOPED(invocation_free) struct invocation call = { 0 };
	struct error err = { 0 };

	messages_start("kwork-analyze");
	/* Past a file size limit, a write then fails with a message. */
	signal(SIGXFSZ, SIG_IGN);
	/* A heap for each thread would reserve 64 MB of addresses, which ulimit -v counts. */
	mallopt(M_ARENA_MAX, 1);
	/* Counting its memory would make SQLite take a lock for every allocation. */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	schema_load_configure();
	if (command_line_parse(&call, argc, argv, &err) == 0) {
		note_inputs(&call);

		int status = run_on_each_trace(&call, &err);

		if (status >= 0)
			return status;
	}
	message(MESSAGE_ERROR, "%s", err.message);
	if (!err.is_usage)
		return EXIT_FAILED;
	if (call.command && strcmp(call.command->name, DEFAULT_COMMAND) != 0)
		message(MESSAGE_NOTE, "kwork-analyze %s --help shows the usage",
			call.command->name);
	else
		message(MESSAGE_NOTE, "kwork-analyze --help shows the usage");
	return EXIT_USAGE;
}
