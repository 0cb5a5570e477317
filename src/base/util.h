/* Small macros that every layer uses. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* now, so that a later inclusion cannot bring its MIN and MAX back */

#include "base/memory.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(pattern, first) __attribute__((format(printf, pattern, first)))

/*
 * MIN and MAX evaluate each argument once, so an argument may read a clock. The C library's
 * evaluate one of them twice. The counter gives nested uses their own variables.
 */
#undef MIN
#undef MAX
#define MIN(a, b) PICK_NUMBERED(a, <, b, __COUNTER__)
#define MAX(a, b) PICK_NUMBERED(a, >, b, __COUNTER__)
#define PICK_NUMBERED(a, beats, b, number) PICK(a, beats, b, number)
#define PICK(a, beats, b, n)                                                                       \
	__extension__({                                                                            \
		__typeof__(1 ? (a) : (b)) left##n = (a), right##n = (b);                           \
		left##n beats right##n ? left##n : right##n;                                       \
	})

/* Limits a size in a file, which may not fit a size_t, to one in memory. */
static inline size_t size_within(uint64_t size, size_t most)
{
	return size < most ? (size_t)size : most;
}

/* Rounds @size up, so that what follows it is aligned for any integer or pointer. */
static inline size_t align_size(size_t size)
{
	return (size + 7) & ~(size_t)7;
}

#define NS_PER_SECOND INT64_C(1000000000)

/* An integer that is not known: NULL in SQL, empty in CSV. */
#define NO_VALUE INT64_MIN

/* Bucket 0 of a log2 histogram has 0 ns, and bucket N has from 2^(N-1) to below 2^N. */
static inline size_t log2_bucket(int64_t ns)
{
	return ns ? (size_t)(64 - __builtin_clzll((uint64_t)ns)) : 0;
}
