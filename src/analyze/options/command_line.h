#pragma once

#include "analyze/options/invocation.h"

/* Fills the zeroed @call. Options may stand before the command. */
int command_line_parse(struct invocation *call, int argc, char **argv, struct error *err);
