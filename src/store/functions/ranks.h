/* Finds the value at any rank within any group, exactly and in bounded memory. */
#pragma once

#include "base/files/sorted_runs.h"

struct grouped_value {
	int64_t group, value; /* Neither is negative. */
};

/* A zeroed one is empty. */
struct ranks {
	ARRAY(struct grouped_value) held;
	struct sorted_runs runs;
	uint64_t read; /* how many values have been read back */
	int64_t latest;
};

int ranks_add(struct ranks *ranks, struct grouped_value added, struct error *err);
/*
 * Gives the value at @place among all, sorted by group and then by value. The place is from 0, and
 * must not be less than that of an earlier call. Nothing more may be added.
 */
int ranks_find(struct ranks *ranks, uint64_t place, int64_t *value, struct error *err);
void ranks_free(struct ranks *ranks);
