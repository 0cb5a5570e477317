/* The SQL functions with which a report prints a command for the user to run next. */
#pragma once

#include "analyze/io/session.h"

/*
 * command_line(words) gives `kwork-analyze WORDS`, then the options with which the session's input
 * was read, and that input. shell_word(text) quotes one of the words.
 */
void next_command_register(struct session *session, sqlite3 *db);
