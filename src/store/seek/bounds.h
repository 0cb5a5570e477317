/* Ranges of integers, which stand for times, rowids and the values that a comparison allows. */
#pragma once

#include <stdbool.h>

#include "base/util.h"

/* Both ends are inside. */
struct bounds {
	int64_t low, high;
};

#define ALL_INTEGERS ((struct bounds){ INT64_MIN, INT64_MAX })
#define NO_INTEGERS ((struct bounds){ INT64_MAX, INT64_MIN })

static inline bool bounds_are_empty(struct bounds bounds)
{
	return bounds.low > bounds.high;
}

/* The result keeps the tighter of each end, even if the ends then cross. */
static inline struct bounds bounds_within(struct bounds a, struct bounds b)
{
	return (struct bounds){ MAX(a.low, b.low), MIN(a.high, b.high) };
}

static inline struct bounds bounds_around(struct bounds a, struct bounds b)
{
	return (struct bounds){ MIN(a.low, b.low), MAX(a.high, b.high) };
}

/*
 * Whether @held has a value at or above wanted.low, and one at or below wanted.high. The ends of
 * @wanted may cross: `end_ns >= 9 AND start_ns <= 5` asks for rows that reach from 5 to 9.
 */
static inline bool bounds_reach(struct bounds held, struct bounds wanted)
{
	return held.high >= wanted.low && held.low <= wanted.high;
}
