/* -e, which picks events by name. */
#pragma once

#include "analyze/options/invocation.h"

/* Gathers the patterns of every -e into the parameter `event`, a JSON array. */
extern const struct option_spec event_option;
