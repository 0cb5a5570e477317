/*
 * A range's order is the least n for which it has at most 2^n sectors. Each order cuts the disk
 * into buckets of 2^n sectors, and a range is kept in the bucket in which it starts. So a range
 * that holds a sector is in that sector's bucket or in the one before it.
 *
 *   range       order   bucket             a search for sector 70 tries
 *   64 to 72    3       8 (64 to 72)       buckets 8 and 7 of order 3, and finds this
 *   30 to 80    6       0 (0 to 64)        buckets 1 and 0 of order 6, and finds this too
 *
 * A bucket holds more than two ranges only if they overlap. A search therefore costs the same
 * however many ranges the set has.
 */
#include "model/classes/block/ranges.h"

/* A search looks no further into one bucket, so that a pile of equal ranges cannot slow it. */
#define MOST_TRIED 64
#define HIGHEST_ORDER 63

struct range_search {
	const struct sector_extent *wanted;
	enum range_age age;
	struct range *best;
};

static unsigned order_of(const struct sector_extent *extent)
{
	uint64_t last = extent->end - extent->start - 1;

	return last ? MIN(64 - (unsigned)__builtin_clzll(last), HIGHEST_ORDER) : 0;
}

/* Two buckets may share a key, and are then one. */
static uint64_t bucket_key(uint64_t space, unsigned order, uint64_t index)
{
	return index + (space * (HIGHEST_ORDER + 1) + order) * UINT64_C(0x9e3779b97f4a7c15);
}

static uint64_t key_of(const struct sector_extent *extent)
{
	unsigned order = order_of(extent);

	return bucket_key(extent->space, order, extent->start >> order);
}

/* These two give the ring's oldest range afterwards, which is NULL for an empty ring. */
static struct range *join_ring(struct range *oldest, struct range *range, enum range_ring ring)
{
	if (!oldest) {
		range->links[ring] = (struct range_links){ range, range };
		return range;
	}
	range->links[ring] = (struct range_links){ oldest->links[ring].older, oldest };
	oldest->links[ring].older->links[ring].newer = range;
	oldest->links[ring].older = range;
	return oldest;
}

static struct range *leave_ring(struct range *oldest, struct range *range, enum range_ring ring)
{
	struct range_links links = range->links[ring];

	if (links.newer == range)
		return NULL;
	links.older->links[ring].newer = links.newer;
	links.newer->links[ring].older = links.older;
	return range == oldest ? links.newer : oldest;
}

void ranges_add(struct range_set *set, struct range *range)
{
	uint64_t key = key_of(&range->extent);

	map_put(&set->buckets, key, join_ring(map_get(&set->buckets, key), range, RING_OF_BUCKET));
	set->oldest = join_ring(set->oldest, range, RING_OF_ALL);
	set->orders |= UINT64_C(1) << order_of(&range->extent);
	set->count++;
	range->serial = ++set->last_serial;
}

void ranges_remove(struct range_set *set, struct range *range)
{
	uint64_t key = key_of(&range->extent);
	struct range *rest = leave_ring(map_get(&set->buckets, key), range, RING_OF_BUCKET);

	if (rest)
		map_put(&set->buckets, key, rest);
	else
		map_remove(&set->buckets, key);
	set->oldest = leave_ring(set->oldest, range, RING_OF_ALL);
	set->count--;
}

enum fit {
	FIT_NONE,
	FIT_HOLDS,
	FIT_STARTS,
	FIT_EQUALS,
};

static enum fit fit_of(const struct range *range, const struct sector_extent *wanted)
{
	const struct sector_extent *extent = range ? &range->extent : NULL;

	if (!extent || extent->space != wanted->space || extent->start > wanted->start ||
	    extent->end <= wanted->start)
		return FIT_NONE;
	if (extent->start < wanted->start)
		return FIT_HOLDS;
	return extent->end == wanted->end ? FIT_EQUALS : FIT_STARTS;
}

static void search_bucket(struct range_search *search, struct range *oldest)
{
	if (!oldest)
		return;

	bool goes_back = search->age == PREFER_NEWEST;
	struct range *first = goes_back ? oldest->links[RING_OF_BUCKET].older : oldest;
	struct range *range = first;

	for (int tried = 0; tried < MOST_TRIED; tried++) {
		const struct range_links *links = &range->links[RING_OF_BUCKET];
		enum fit fit = fit_of(range, search->wanted);
		enum fit best = fit_of(search->best, search->wanted);

		if (fit > best || (fit == best && search->best &&
				   (range->serial > search->best->serial) == goes_back))
			search->best = range;
		range = goes_back ? links->older : links->newer;
		if (range == first || fit == FIT_EQUALS)
			break;
	}
}

struct range *ranges_find(const struct range_set *set, const struct sector_extent *wanted,
			  enum range_age age)
{
	struct range_search search = { wanted, age, NULL };

	/* Most searches are for a range that is there just so. */
	search_bucket(&search, map_get(&set->buckets, key_of(wanted)));
	for (uint64_t orders = set->orders; orders && fit_of(search.best, wanted) != FIT_EQUALS;
	     orders &= orders - 1) {
		unsigned order = (unsigned)__builtin_ctzll(orders);

		for (uint64_t back = 0; back < 2; back++) {
			uint64_t index = (wanted->start >> order) - back;

			search_bucket(&search, map_get(&set->buckets,
						       bucket_key(wanted->space, order, index)));
		}
	}
	return search.best;
}

struct range *ranges_next(const struct range_set *set, const struct range *range)
{
	struct range *next = range->links[RING_OF_ALL].newer;

	return next == set->oldest ? NULL : next;
}

void ranges_free(struct range_set *set)
{
	map_free(&set->buckets);
}
