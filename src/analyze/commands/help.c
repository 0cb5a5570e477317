/* --help and --version, from the tables of commands and options. */
#include <stdio.h>
#include <unistd.h>

#include "analyze/commands/commands.h"
#include "analyze/options/options.h"
#include "config.h"
#include "report/query.h"

#define HELP_COLUMN 30
#define LINE_WIDTH 100

static void put_wrapped(struct sink *sink, const char *text, size_t column)
{
	while (*text) {
		size_t size = strcspn(text, " ");

		if (column + size > LINE_WIDTH) {
			sink_put_char(sink, '\n');
			sink_put_spaces(sink, column = HELP_COLUMN);
		} else if (column > HELP_COLUMN) {
			sink_put_char(sink, ' ');
			column++;
		}
		sink_put(sink, text, size);
		column += size;
		text += size + strspn(text + size, " ");
	}
	sink_put_char(sink, '\n');
}

static void put_option(struct sink *sink, const struct option_spec *option, bool with_letter,
		       const char *more)
{
	char usage[128], help[512];
	size_t size = (size_t)snprintf(
		usage, sizeof(usage), "  %c%c%c --%s%s%s", with_letter ? '-' : ' ',
		with_letter ? option->letter : ' ', with_letter ? ',' : ' ', option->name,
		option->value_name ? " " : "", option->value_name ? option->value_name : "");

	sink_put_text(sink, usage);
	if (size + 2 > HELP_COLUMN) {
		sink_put_char(sink, '\n');
		size = 0;
	}
	sink_put_spaces(sink, HELP_COLUMN - size);
	snprintf(help, sizeof(help), "%s%s%s", option->help, *more ? ": " : "", more);
	put_wrapped(sink, help, HELP_COLUMN);
}

static void put_command_help(struct sink *sink, const struct command *command)
{
	const struct option_spec *option;
	struct buffer keys = { 0 };
	bool letter_is_taken[128] = { true };

	query_list_sort_keys(query_builtin_text(command->name), &keys);
	sink_printf(sink, "Usage: kwork-analyze %s [OPTION]... %s\n\n%s.\n\nOptions:\n",
		    command->name, command->operands, command->summary);
	for (size_t at = 0; (option = next_option(command, &at));) {
		bool is_sort = !strcmp(option->name, "sort");

		if (!is_sort || keys.size)
			put_option(sink, option, !letter_is_taken[(int)option->letter],
				   is_sort ? buffer_text(&keys) : "");
		letter_is_taken[(int)option->letter] = true;
	}
	sink_printf(sink, "\nExample:\n  kwork-analyze %s\n", command->example);
	buffer_free(&keys);
}

static void put_overview(struct sink *sink)
{
	sink_put_text(sink, "Usage: kwork-analyze [COMMAND] [OPTION]... [FILE]\n\n"
			    "Shows where the kernel's time went and why tasks waited.\n\n"
			    "Commands (report is the default):\n");
	for (size_t i = 0; commands[i]; i++)
		sink_printf(sink, "  %-16s%s\n", commands[i]->name, commands[i]->summary);
	sink_put_text(
		sink,
		"\nFILE is a perf.data, a trace.dat, a text trace, a database from import, or - "
		"for standard input.\n"
		"With none, it is standard input if that is a pipe, else the newer of perf.data "
		"and trace.dat.\n"
		"Reports take --time START,END, -C CPUS, -n NAME, -s KEYS, -o FILE, --csv and "
		"--json.\n"
		"kwork-analyze COMMAND --help lists all of a command's options.\n\n"
		"Example:\n  kwork-record -- sleep 1 && kwork-analyze latency -k softirq\n");
}

static int run_help(struct invocation *call, struct error *err)
{
	static struct sink sink;
	const char *topic = call->operands.count ? call->operands.items[0] : NULL;

	sink_start(&sink, STDOUT_FILENO, "standard output");
	if (parameter_is_on(call, "version"))
		sink_put_text(&sink, "kwork-analyze " PACKAGE_VERSION "\n");
	else if (!topic)
		put_overview(&sink);
	else if (command_find(topic))
		put_command_help(&sink, command_find(topic));
	else
		return command_unknown(topic, err);
	return sink_flush(&sink, err);
}

const struct command help_command = {
	"help", "[COMMAND]", 1, "Describe a command", "help timehist", run_help, 0, { NULL },
};
