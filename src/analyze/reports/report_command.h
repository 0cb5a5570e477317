/* Makes a command of a report's file. */
#pragma once

#include "analyze/options/invocation.h"

/*
 * A driver is the C behind a report that SQL alone cannot make, and the report's file names it. It
 * gives the command its operands, its `run`, and those options that need a parser of their own.
 * Where it sets none, the operands are one trace, and the traits are IS_REPORT.
 */
extern const struct command check_driver, counters_driver, diff_driver, hcall_driver, hist_driver;
extern const struct command info_driver, script_driver;

/*
 * Fills @command, whose name, text and path are set, from the directives in that text. What it
 * points to lasts as long as @arena.
 */
int report_command_declare(struct command *command, struct arena *arena, struct error *err);
