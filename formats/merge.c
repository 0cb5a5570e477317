#include "formats/merge.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Queues are long, since each lane costs something in each round. Thousands of lanes share this. */
#define QUEUES_TOTAL (1U << 16)
#define QUEUE_LONGEST 256
#define QUEUE_SHORTEST 32
/* A lane that has ended sets no horizon. So that a round ends, it opens only so many more lanes. */
#define MOST_NEW_LANES 64

/* A key holds an event's time since the start of the round, its lane, and its place in that. */
#define PLACE_BITS 22
#define MOST_LANES ((1U << PLACE_BITS) / QUEUE_LONGEST)
#define LONGEST_ROUND (INT64_C(1) << 40)

void merge_add(struct merge *merge, struct merge_lane *lane, int64_t time)
{
	heap_push(&merge->waiting,
		  (struct heap_item){ .time = time, .rank = lane->rank, .source = lane });
}

static void close_lane(const struct merge *merge, struct merge_lane *lane)
{
	free(lane->queue);
	if (merge->close)
		merge->close(merge->reader, lane);
}

static int top_up(struct merge *merge, struct merge_lane *lane, struct error *err)
{
	size_t share = QUEUES_TOTAL / (merge_lane_count(merge) + 1);
	uint32_t capacity = (uint32_t)MIN(MAX(share, QUEUE_SHORTEST), QUEUE_LONGEST);

	if (lane->is_ended || lane->count > capacity / 2)
		return 0;
	if (lane->count)
		memmove(lane->queue, lane->queue + lane->first, lane->count * sizeof(*lane->queue));
	lane->first = 0;
	if (capacity > lane->capacity || capacity < lane->capacity / 2) {
		lane->capacity = capacity;
		lane->queue = allocated(reallocarray(lane->queue, capacity, sizeof(*lane->queue)));
	}
	if (merge->fill(merge->reader, lane, err) < 0)
		return -1;
	lane->last_time = lane_last_time(lane);
	return 0;
}

/* Makes @lane wait for its next turn, or closes it. */
static int send_back(struct merge *merge, struct merge_lane *lane, struct error *err)
{
	int status = top_up(merge, lane, err);

	if (status == 0 && lane->count)
		merge_add(merge, lane, lane->queue[lane->first].time);
	else
		close_lane(merge, lane);
	return status;
}

/* Takes out the lanes that have events up to the horizon, and sets that. */
static int choose_lanes(struct merge *merge, struct heap_item *horizon, struct error *err)
{
	size_t from_all = 0,
	       most_lanes = MIN(2 * merge->waiting.count + MOST_NEW_LANES, MOST_LANES);

	*horizon = (struct heap_item){ .time = INT64_MAX, .rank = INT64_MAX };
	while (merge->waiting.count && heap_before(merge->waiting.items, horizon)) {
		struct heap_item head = merge->waiting.items[0];
		struct merge_lane *lane = head.source;

		if (merge->in_round.count == most_lanes) {
			*horizon = head;
			break;
		}
		heap_pop(&merge->waiting);
		if (!lane->count) {
			if (send_back(merge, lane, err) < 0)
				return -1;
			continue;
		}

		struct heap_item tail = { .time = lane->last_time, .rank = lane->rank };

		if (!from_all && head.time < INT64_MAX - LONGEST_ROUND)
			horizon->time = head.time + LONGEST_ROUND;
		if (!lane->is_ended && heap_before(&tail, horizon))
			*horizon = tail;
		from_all += lane->count;
		*array_push(&merge->in_round) = head;
	}
	array_extend_to(&merge->firsts, merge->in_round.count);
	array_extend_to(&merge->order, from_all);
	key_runs_start(&merge->keys, from_all, merge->in_round.count);
	return 0;
}

static int compare_ranks(const void *left, const void *right)
{
	const struct heap_item *a = left, *b = right;

	return (a->rank > b->rank) - (a->rank < b->rank);
}

/* Takes the events of the round's lane @number up to @horizon, and makes them a run of keys. */
static void take_due(struct merge *merge, size_t number, const struct heap_item *horizon,
		     int64_t start)
{
	struct merge_lane *lane = merge->in_round.items[number].source;
	const struct queued_event *events = merge->firsts.items[number] = lane->queue + lane->first;
	uint64_t *keys = key_runs_room(&merge->keys);
	uint64_t offset = ((1 - (uint64_t)start) << PLACE_BITS) + number * QUEUE_LONGEST;
	int64_t last_time = horizon->time - (lane->rank > horizon->rank);
	size_t place = 0;

	for (size_t count = lane->count; place < count && events[place].time <= last_time; place++)
		keys[place] = ((uint64_t)events[place].time << PLACE_BITS) + offset + place;

	uint32_t due = (uint32_t)place;

	key_runs_add(&merge->keys, due);
	lane->first += due;
	lane->count -= due;
	lane->in_old_block -= MIN(due, lane->in_old_block);
}

/* Asks for the queue of the @next lane, and for the one after it, whose queue comes then. */
__attribute__((always_inline)) static inline void prefetch_lanes(const struct merge_lane *next,
								 const struct merge_lane *later)
{
	__builtin_prefetch(later);
	for (size_t i = 0; i < MIN(next->count, QUEUE_SHORTEST); i++)
		__builtin_prefetch(&next->queue[next->first + i]);
}

/* Takes the events up to @horizon out of the queues, and puts them in order. */
static void sort_round(struct merge *merge, const struct heap_item *horizon)
{
	struct heap_item *heads = merge->in_round.items;
	size_t lanes = merge->in_round.count;
	int64_t start = heads[0].time;

	qsort(heads, lanes, sizeof(*heads), compare_ranks);
	for (size_t i = 0; i < lanes; i++) {
		if (lanes > FEW_LANES && i + 2 < lanes)
			prefetch_lanes(heads[i + 1].source, heads[i + 2].source);
		take_due(merge, i, horizon, start);
	}

	const uint64_t *sorted = key_runs_merge(&merge->keys, PLACE_BITS);
	const struct queued_event **firsts = merge->firsts.items, **order = merge->order.items;
	size_t count = merge->keys.lengths.items[0];

	for (size_t i = 0; i < count; i++)
		order[i] =
			firsts[sorted[i] / QUEUE_LONGEST % MOST_LANES] + sorted[i] % QUEUE_LONGEST;
	merge->row = (struct event_row){ order, merge->end = order + count, lanes > FEW_LANES };
}

int merge_next_round(struct merge *merge, struct error *err)
{
	struct heap_item horizon;

	while (merge->in_round.count)
		if (send_back(merge, merge->in_round.items[--merge->in_round.count].source, err) <
		    0)
			return -1;
	if (choose_lanes(merge, &horizon, err) < 0)
		return -1;
	if (!merge->in_round.count)
		return 0;
	sort_round(merge, &horizon);
	return 1;
}

void merge_free(struct merge *merge)
{
	for (size_t i = 0; i < merge->waiting.count; i++)
		close_lane(merge, merge->waiting.items[i].source);
	for (size_t i = 0; i < merge->in_round.count; i++)
		close_lane(merge, merge->in_round.items[i].source);
	free(merge->waiting.items);
	free(merge->in_round.items);
	free(merge->firsts.items);
	free(merge->order.items);
	key_runs_free(&merge->keys);
	*merge = (struct merge){ 0 };
}
