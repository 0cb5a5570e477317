/*
 * Finds commands. They are the reports, each declared by its file in queries/, the commands written
 * in C, and the reports in the user's own folders.
 */
#pragma once

#include "analyze/options/invocation.h"

#define DEFAULT_COMMAND "report"

extern const struct command import_command, sql_command, queries_command;
extern const struct command html_command, export_command, convert_command;
extern const struct command record_command, help_command;

/* Fills call->commands with the built-in ones, in the order of the overview. */
int commands_list_builtin(struct invocation *call, struct error *err);
/* The same, followed by the user's. A file that is broken or hidden gets a message instead. */
int commands_list_all(struct invocation *call, struct error *err);
/*
 * Gives 1 with the command that @word names, 0 if there is none, or -1 if its file is broken. A
 * built-in one goes first. As in perf kwork, three letters are enough for perf's commands.
 */
int command_find(struct invocation *call, const char *word, const struct command **found,
		 struct error *err);
/* Sets @err for a word that is no command, and gives -1. */
int command_unknown(struct invocation *call, const char *word, struct error *err);
