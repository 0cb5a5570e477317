/*
 * A limit on a class, as a budget or a --trigger gives it. It has two spellings, which
 * docs/budgets.md describes. These say the same:
 *
 *   softirq NET_RX delay max <= 2ms     the long one says what must hold
 *   softirq:NET_RX.delay>2ms            the short one says what breaks it
 */
#pragma once

#include "base/containers/arena.h"
#include "catalog/class_list.h"

#define LIMIT_FORM                                                                                 \
	"CLASS NAME runtime|delay STATISTIC < LIMIT, such as: softirq NET_RX delay p99 < 200us"
#define ANY_NAME "*"

/* The class task has these metrics besides runtime and delay. A NULL ends the list. */
extern const char *const task_metrics[];

bool is_task_metric(const char *metric);

struct class_limit {
	const char *text;		   /* in the long spelling, for a verdict */
	const char *class, *name, *metric; /* NULL for `lost` */
	const char *statistic;
	const char *percent; /* "99.9" for p99.9, else NULL */
	const char *comparison;
	const char *cpus, *tids; /* lists such as 0,2-3 and 751,752; NULL for all */
	const char *device;	 /* of block requests, such as nvme0n1 or 259,0; NULL for all */
	double bound;		 /* nanoseconds, a count, a rate or a percentage */
	bool is_short;		 /* it was given in the short spelling */
	unsigned line;		 /* for the caller to set */
};

/*
 * Parses one line, whose class must serve @use. Gives 1 with @limit set, 0 if the line holds only
 * space or a comment, or -1. The strings of @limit live in @arena.
 */
int limit_parse(struct class_limit *limit, const char *line, enum class_use use,
		struct arena *arena, struct error *err);
