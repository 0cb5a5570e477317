#include "analyze/commands/commands.h"

#include "base/suggest.h"

/* clang-format off */
const struct command *const commands[] = {
	&report_command,
	&latency_command,
	&timehist_command,
	&top_command,
	&hcall_command,
	&switches_command,
	&sched_timehist_command,
	&sched_latency_command,
	&explain_command,
	&hist_command,
	&diff_command,
	&check_command,
	&counters_command,
	&script_command,
	&events_command,
	&info_command,
	&import_command,
	&html_command,
	&export_command,
	&convert_command,
	&sql_command,
	&queries_command,
	&record_command,
	&help_command,
	NULL,
};
/* clang-format on */

const struct command *command_find(const char *word)
{
	static const struct command *const from_perf[] = {
		&report_command,
		&latency_command,
		&timehist_command,
		&record_command,
	};

	for (size_t i = 0; commands[i]; i++)
		if (!strcmp(commands[i]->name, word))
			return commands[i];
	for (size_t i = 0; strlen(word) >= 3 && i < ARRAY_SIZE(from_perf); i++)
		if (!strncmp(from_perf[i]->name, word, strlen(word)))
			return from_perf[i];
	return NULL;
}

int command_unknown(const char *word, struct error *err)
{
	struct suggestion suggestion = { .typed = word };

	for (size_t i = 0; commands[i]; i++)
		suggestion_offer(&suggestion, commands[i]->name);
	suggestion_explain(&suggestion, "command or file", err);
	return WRONG_USAGE;
}
