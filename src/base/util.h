/* Small macros that every layer uses. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN and MAX */

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(pattern, first) __attribute__((format(printf, pattern, first)))

#define NS_PER_SECOND INT64_C(1000000000)

/* An integer that is not known: NULL in SQL, empty in CSV. */
#define NO_VALUE INT64_MIN
