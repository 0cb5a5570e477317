/* Numbers as tracers print them. Each parser takes the whole span or fails. */
#pragma once

#include "formats/text/substring.h"

/* Decimal, or hexadecimal after 0x. Values past INT64_MAX keep their bits. */
bool span_integer(struct span text, int64_t *value);
/* Hexadecimal, with or without 0x. */
bool span_hex(struct span text, int64_t *value);
/* Digits, perhaps with decimals, times @unit, which is a power of ten. */
bool span_scaled(struct span text, int64_t unit, int64_t *value);
/* A tid or a CPU: digits alone, up to INT32_MAX. */
bool span_id(struct span text, int32_t *value);
