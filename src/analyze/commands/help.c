/* Prints --help and --version from what commands declare. Completion and the man page read it. */
#include "config.h"

#include "analyze/commands/commands.h"
#include "analyze/io/destination.h"
#include "analyze/options/subjects.h"

static void put_classes(struct sink *sink, const struct command *command)
{
	SCOPED(buffer_free) struct buffer classes = { 0 };
	enum class_use use;

	if (!subjects_use(command, &use))
		return;
	class_put_choices(&classes, use, " ");
	sink_printf(sink, "\nClasses: %s\n", buffer_text(&classes));
}

static void put_command_help(struct sink *sink, const struct command *command)
{
	const struct option_spec *option;
	bool letter_is_taken[128] = { false };

	sink_printf(sink, "Usage: kwork-analyze %s [OPTION]... %s\n\n", command->name,
		    command->operands);
	sink_put_text(sink, command->summary);
	sink_put_text(sink, ".\n\nOptions:\n");
	for (size_t at = 0; (option = next_option(command, &at));) {
		struct option_form form = option_form_of(option);
		bool is_sort = !strcmp(option->name, "sort");

		if (letter_is_taken[(int)option->letter])
			form.letter = 0;
		letter_is_taken[(int)option->letter] = true;
		if (!is_sort || command->sort_keys)
			option_put_help(sink, &form, is_sort ? command->sort_keys : NULL);
	}
	put_classes(sink, command);
	sink_printf(sink, "\nExample:\n  kwork-analyze %s\n", command->example);
	if (command->path)
		sink_printf(sink, "\nThis report is in %s.\n", command->path);
}

static void put_overview(struct sink *sink, const struct invocation *call)
{
	sink_put_text(sink, "Usage: kwork-analyze [COMMAND] [OPTION]... [FILE]\n\n"
			    "Shows where the kernel's time went and why tasks waited.\n\n"
			    "Commands (" DEFAULT_COMMAND " is the default):\n");
	for (size_t i = 0; i < call->commands.count; i++) {
		const struct command *command = call->commands.items[i];

		if (command->path && !call->commands.items[i - 1]->path)
			sink_put_text(sink, "\nYour reports:\n");
		sink_printf(sink, "  %-14s  %.500s\n", command->name, command->summary);
	}
	sink_put_text(
		sink,
		"\nFILE is a perf.data, a trace.dat, a text trace, a database from import, or - "
		"for standard input.\n"
		"With none, it is standard input if that is a pipe, else the newer of perf.data "
		"and trace.dat.\n"
		"Reports take --time START,END, -C CPUS, -n NAME, -s KEYS, -o FILE, --csv and "
		"--json.\n"
		"Any NAME.sql in ~/.config/kwork/queries, or in a folder of $KWORK_QUERIES, is a "
		"command too.\n"
		"kwork-analyze COMMAND --help lists all of a command's options.\n\n"
		"Example:\n  kwork-record -- sleep 1 && kwork-analyze latency -k softirq\n");
}

static int put_help(struct sink *sink, struct invocation *call, struct error *err)
{
	const char *topic = call->operands.count ? call->operands.items[0] : NULL;
	const struct command *command;

	if (parameter_is_on(call, "version")) {
		sink_put_text(sink, "kwork-analyze " PACKAGE_VERSION "\n");
	} else if (!topic) {
		if (commands_list_all(call, err) < 0)
			return -1;
		put_overview(sink, call);
	} else {
		int found = command_find(call, topic, &command, err);

		if (found <= 0)
			return found ? -1 : command_unknown(call, topic, err);
		put_command_help(sink, command);
	}
	return 0;
}

static int run_help(struct invocation *call, struct error *err)
{
	struct destination *out = destination_open(NULL, err);

	return out ? destination_close(out, put_help(&out->sink, call, err), err) : -1;
}

const struct command help_command = {
	.name = "help",
	.operands = "[COMMAND]",
	.most_operands = 1,
	.summary = "Describe a command",
	.example = "help timehist",
	.run = run_help,
};
