#include "store/functions/sweeps/holder_tallies.h"

#include <stdlib.h>

static int64_t holder_of(const struct holding *part)
{
	return part->kind == HELD_BY_TASK ? part->task : part->source;
}

static inline struct holder_tally *find_tally(struct tallies *tallies, struct holder_key key)
{
	uint64_t packed =
		(uint64_t)key.owner << 32 ^ (uint64_t)key.holder << 3 ^ (uint64_t)key.kind;
	size_t id = (uintptr_t)map_get(&tallies->by_key, packed);

	if (!id) {
		array_push(&tallies->all)->sum.key = key;
		map_put(&tallies->by_key, packed, (void *)(uintptr_t)(id = tallies->all.count));
	}
	return &tallies->all.items[id - 1];
}

void tally_part(void *context, const struct sweep_leg *leg, const struct holding *part)
{
	struct holder_tally *tally =
		find_tally(context, (struct holder_key){ leg->owner, part->kind, holder_of(part) });
	struct holder_sum *sum = &tally->sum;

	if (!sum->count || tally->latest_end != part->start) {
		sum->count++;
		tally->latest_start = part->start;
	}
	tally->latest_end = part->end;
	sum->total = (int64_t)((uint64_t)sum->total + (uint64_t)(part->end - part->start));
	if (part->end - tally->latest_start > sum->max) {
		sum->max = part->end - tally->latest_start;
		sum->max_start = tally->latest_start;
	}
}

void tallies_give(struct tallies *tallies, int64_t now, struct buffer *sums)
{
	struct tallies kept = { 0 };

	for (size_t i = 0; i < tallies->all.count; i++) {
		const struct holder_tally *tally = &tallies->all.items[i];

		if (tally->latest_end >= now)
			*find_tally(&kept, tally->sum.key) = *tally;
		else
			buffer_put(sums, &tally->sum, sizeof(tally->sum));
	}
	tallies_free(tallies);
	*tallies = kept;
}

void tallies_free(struct tallies *tallies)
{
	map_free(&tallies->by_key);
	free(tallies->all.items);
}
