/* Runs the interactive prompt of `sql`. */
#pragma once

#include "analyze/options/invocation.h"

int run_prompt(struct invocation *call, struct error *err);
