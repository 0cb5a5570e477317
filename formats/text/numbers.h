/* Numbers as tracers print them. Each parser takes the whole substring or fails. */
#pragma once

#include "formats/text/substring.h"

/* Decimal, or hexadecimal after 0x. Values past INT64_MAX keep their bits. */
bool substring_integer(struct substring text, int64_t *value);
/* Hexadecimal, with or without 0x. */
bool substring_hex(struct substring text, int64_t *value);
/* Digits, perhaps with decimals, times @unit, which is a power of ten. */
bool substring_scaled(struct substring text, int64_t unit, int64_t *value);
/* A tid or a CPU: digits alone, up to INT32_MAX. */
bool substring_id(struct substring text, int32_t *value);
/* Reads the same, or the -1 that perf prints for a task that it does not know. */
bool substring_perf_id(struct substring text, int32_t *value);
