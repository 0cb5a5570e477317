/* Every command. Each is defined beside the code that runs it. */
#pragma once

#include "analyze/options/invocation.h"

/* Ends with NULL. The first is the default. */
extern const struct command *const commands[];

extern const struct command report_command, latency_command, timehist_command;
extern const struct command top_command, switches_command;
extern const struct command sched_timehist_command, sched_latency_command;
extern const struct command hcall_command;
extern const struct command explain_command, hist_command, diff_command, check_command;
extern const struct command counters_command, script_command;
extern const struct command events_command, info_command;
extern const struct command import_command, sql_command, queries_command;
extern const struct command html_command, export_command, convert_command;
extern const struct command record_command, help_command;

/* NULL if there is none. As in perf kwork, three letters are enough for its commands. */
const struct command *command_find(const char *word);
/* Sets @err for a word that is no command. */
int command_unknown(const char *word, struct error *err);
