#pragma once

#include "base/util.h"

/* One line on stderr, after the program's name. */
void note(const char *format, ...) PRINTF_LIKE(1, 2);
