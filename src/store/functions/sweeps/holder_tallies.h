/* Sums the parts that a sweep gives, by the owner of the leg and by who held the CPU. */
#pragma once

#include "store/functions/sweeps/holder_sweep.h"

/* `holder` is the row in tasks if `kind` is HELD_BY_TASK, and else the row in sources, if any. */
struct holder_key {
	int64_t owner, kind, holder;
};

/* The parts of one holder that touch count as one. */
struct holder_sum {
	struct holder_key key;
	int64_t count, total, max, max_start;
};

struct holder_tally {
	struct holder_sum sum;
	int64_t latest_start, latest_end;
};

struct tallies {
	struct map by_key; /* the place in `all`, plus one */
	ARRAY(struct holder_tally) all;
};

/* This is a holding_taker, whose @context is a struct tallies. */
void tally_part(void *context, const struct sweep_leg *leg, const struct holding *part);
/*
 * Moves the tallies to @sums, as struct holder_sum, but keeps those whose latest part may go on
 * after @now. A key may therefore be given more than once.
 */
void tallies_give(struct tallies *tallies, int64_t now, struct buffer *sums);
void tallies_free(struct tallies *tallies);
