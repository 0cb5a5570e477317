/* The interactive prompt of `sql`. */
#pragma once

#include "cli/invocation.h"

int run_prompt(struct invocation *call, struct error *err);
