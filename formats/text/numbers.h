/* Parses numbers as tracers print them. Each function takes the whole substring or fails. */
#pragma once

#include "formats/text/substring.h"

/* Reads decimal, or hexadecimal after 0x. Values past INT64_MAX keep their bits. */
bool substring_integer(struct substring text, int64_t *value);
/* Reads hexadecimal, with or without 0x. */
bool substring_hex(struct substring text, int64_t *value);
/* Reads a number that may have decimals, and multiplies it by @unit, a power of ten. */
bool substring_scaled(struct substring text, int64_t unit, int64_t *value);
/* Reads a tid or a CPU, which is digits alone and at most INT32_MAX. */
bool substring_id(struct substring text, int32_t *value);
/* Reads the same, or the -1 that perf prints for a task that it does not know. */
bool substring_perf_id(struct substring text, int32_t *value);
