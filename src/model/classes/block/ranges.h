/* A set of ranges of sectors, which may overlap. It finds those that hold a given sector. */
#pragma once

#include "base/containers/map.h"

/* The sectors from `start` up to `end`, of which there is at least one. */
struct sector_extent {
	uint64_t space; /* ranges of different spaces have nothing to do with each other */
	uint64_t start, end;
};

struct range_links {
	struct range *older, *newer;
};

enum range_ring {
	RING_OF_BUCKET,
	RING_OF_ALL,
	RANGE_RINGS,
};

/* The caller allocates it, and must not change it while it is in a set. */
struct range {
	struct sector_extent extent;
	uint64_t serial; /* rises in the order in which ranges are added */
	struct range_links links[RANGE_RINGS];
};

/* A zeroed set is empty. */
struct range_set {
	struct map buckets; /* the oldest range of each */
	struct range *oldest;
	size_t count;
	uint64_t last_serial;
	uint64_t orders; /* a bit for each order that a range has had */
};

enum range_age {
	PREFER_OLDEST,
	PREFER_NEWEST,
};

void ranges_add(struct range_set *set, struct range *range);
void ranges_remove(struct range_set *set, struct range *range);
/*
 * Gives a range that holds the first sector of @wanted, or NULL. One that equals @wanted is best,
 * and then one with the same start. Among those that are as good, @age chooses.
 */
struct range *ranges_find(const struct range_set *set, const struct sector_extent *wanted,
			  enum range_age age);
/* Gives the range that was added after @range, or NULL. */
struct range *ranges_next(const struct range_set *set, const struct range *range);
/* Leaves the ranges themselves to the caller. */
void ranges_free(struct range_set *set);
