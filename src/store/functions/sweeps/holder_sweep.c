/*
 * The legs of one CPU make a lane, and so do the ANY_CPU legs of one task. The timeline has the
 * stretches of a lane in time order. Each stretch moves its lane on past the edges of the legs, and
 * goes to those that are open. Time that no stretch accounts for is unknown.
 *
 *   CPU 0   A 100-130, irq 130-140, and then nothing
 *   legs    first 120-150, second 135-138
 *   parts   first: A 120-130, irq 130-135, 135-138 and 138-140, unknown 140-150
 *           second: irq 135-138
 *
 * If N tasks wait on one queue, each waits behind all the others, which makes N * N parts. So while
 * too many legs are open, the lane is crowded, and each leg gets that whole time as one part.
 */
#include "store/functions/sweeps/holder_sweep.h"

#include <stdlib.h>

#include "base/containers/heap.h"

/* Each stretch looks up its CPU and its source, and a second try at a slot costs a wrong guess. */
#define SPARSE_SLOTS 256

/* A piece is a part of a leg that is not throttled. */
struct leg_piece {
	int64_t start, end;
	const struct sweep_leg *leg;
};

struct leg_lane {
	ARRAY(struct leg_piece) pieces; /* by their starts, once the sweep is under way */
	size_t opened;
	merge_heap open; /* An item's `time` is a piece's end, its `rank` the start, and `source`
			    the leg. */
	int64_t now, next_edge, crowded_since;
};

struct throttle {
	int64_t task, start, end, source;
};

/* The rows of _throttles, by task and then by time. */
struct throttle_list {
	size_t count;
	const struct throttle *items;
};

struct sweep {
	struct table_call *call;
	holding_taker *take;
	void *context;
	struct throttle_list throttles;
	struct map cpu_lanes, task_lanes;
	struct map kinds; /* by source; an enum holding_kind plus one */
};

static void lanes_free(struct map *lanes)
{
	FOR_EACH_ENTRY(entry, lanes) {
		struct leg_lane *lane = entry->value;

		free(lane->pieces.items);
		free(lane->open.items);
		free(lane);
	}
	map_free(lanes);
}

static void sweep_free(struct sweep *sweep)
{
	lanes_free(&sweep->cpu_lanes);
	lanes_free(&sweep->task_lanes);
	map_free(&sweep->kinds);
}

static struct holding plain_holding(enum holding_kind kind, int64_t start, int64_t end)
{
	return (struct holding){
		start, end, kind, NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE, NO_VALUE
	};
}

static void give(const struct sweep *sweep, const struct sweep_leg *leg, struct holding part)
{
	if (part.end > part.start)
		sweep->take(sweep->context, leg, &part);
}

static void add_piece(struct sweep *sweep, const struct sweep_leg *leg, int64_t start, int64_t end)
{
	bool is_of_task = leg->cpu == ANY_CPU && leg->task > 0;
	struct map *lanes = is_of_task ? &sweep->task_lanes : &sweep->cpu_lanes;
	uint64_t key = (uint64_t)(is_of_task ? leg->task : leg->cpu);

	if (leg->cpu < 0 && !is_of_task) {
		give(sweep, leg, plain_holding(HELD_BY_UNKNOWN, start, end));
	} else if (end > start) {
		struct leg_lane *lane = map_get(lanes, key);

		if (!lane)
			map_put(lanes, key, lane = allocate(1, sizeof(*lane)));
		*array_push(&lane->pieces) = (struct leg_piece){ start, end, leg };
	}
}

/* Gives the first throttle that is not over when @leg starts, and is not an earlier task's. */
static size_t first_throttle(const struct sweep *sweep, const struct sweep_leg *leg)
{
	size_t low = 0, high = sweep->throttles.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct throttle *throttle = &sweep->throttles.items[middle];

		if (throttle->task < leg->task ||
		    (throttle->task == leg->task && throttle->end <= leg->start))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void add_leg(struct sweep *sweep, const struct sweep_leg *leg)
{
	int64_t start = leg->start;

	for (size_t i = first_throttle(sweep, leg); i < sweep->throttles.count; i++) {
		const struct throttle *throttle = &sweep->throttles.items[i];
		struct holding part = plain_holding(HELD_BY_THROTTLE, MAX(throttle->start, start),
						    MIN(throttle->end, leg->end));

		if (leg->cpu == ANY_CPU || throttle->task != leg->task || part.start >= leg->end)
			break;
		part.source = throttle->source;
		add_piece(sweep, leg, start, part.start);
		give(sweep, leg, part);
		start = MAX(part.start, part.end);
	}
	add_piece(sweep, leg, start, leg->end);
}

/*
 * Waits come in the order of their ends, and so nearly in that of their starts. This merge sort
 * moves only what is out of place, and is several times quicker for them than qsort().
 */
static void sort_pieces(struct leg_piece *pieces, size_t count, struct leg_piece *spare)
{
	size_t half = count / 2, to = half, moved = 0;

	if (count < 2)
		return;
	sort_pieces(pieces, half, spare);
	sort_pieces(pieces + half, count - half, spare);
	while (to && pieces[to - 1].start > pieces[half].start)
		spare[moved++] = pieces[--to];
	for (size_t next = half; moved; to++)
		pieces[to] = next < count && pieces[next].start < spare[moved - 1].start
				     ? pieces[next++]
				     : spare[--moved];
}

static void give_crowd(const struct sweep *sweep, const struct leg_lane *lane,
		       const struct heap_item *piece)
{
	give(sweep, piece->source,
	     plain_holding(HELD_BY_CROWD, MAX(piece->rank, lane->crowded_since), lane->now));
}

/* Closes the pieces that end now, and then opens those that start. */
static void pass_edge(const struct sweep *sweep, struct leg_lane *lane)
{
	const struct leg_piece *next = lane->pieces.items + lane->opened;
	const struct leg_piece *end = lane->pieces.items + lane->pieces.count;
	merge_heap *open = &lane->open;

	while (open->count && open->items[0].time == lane->now) {
		if (open->count > MOST_OVERLAPPING_LEGS)
			give_crowd(sweep, lane, &open->items[0]);
		heap_pop(open);
		for (size_t i = 0; open->count == MOST_OVERLAPPING_LEGS && i < open->count; i++)
			give_crowd(sweep, lane, &open->items[i]);
	}
	for (; next < end && next->start == lane->now; next++, lane->opened++) {
		if (open->count == MOST_OVERLAPPING_LEGS)
			lane->crowded_since = lane->now;
		heap_push(open, (struct heap_item){ .time = next->end,
						    .rank = next->start,
						    .source = (void *)next->leg });
	}
	lane->next_edge = MIN(next < end ? next->start : INT64_MAX,
			      open->count ? open->items[0].time : INT64_MAX);
}

static void start_lanes(const struct sweep *sweep, const struct map *lanes)
{
	FOR_EACH_ENTRY(entry, lanes) {
		struct leg_lane *lane = entry->value;
		SCOPED(scoped_free)
		struct leg_piece *spare = allocate(lane->pieces.count / 2, sizeof(*spare));

		sort_pieces(lane->pieces.items, lane->pieces.count, spare);
		lane->now = lane->pieces.items[0].start;
		pass_edge(sweep, lane);
	}
}

/* Moves @lane on to @end. @holding has all the time until then, and its own times are changed. */
static void advance(const struct sweep *sweep, struct leg_lane *lane, struct holding *holding,
		    int64_t end)
{
	while (lane->now < end) {
		size_t count = lane->open.count <= MOST_OVERLAPPING_LEGS ? lane->open.count : 0;

		holding->start = lane->now;
		holding->end = lane->now = MIN(end, lane->next_edge);
		for (size_t i = 0; i < count; i++)
			sweep->take(sweep->context, lane->open.items[i].source, holding);
		if (lane->now == lane->next_edge)
			pass_edge(sweep, lane);
	}
}

static void advance_unknown(const struct sweep *sweep, struct leg_lane *lane, int64_t end)
{
	struct holding unknown = plain_holding(HELD_BY_UNKNOWN, lane->now, end);

	advance(sweep, lane, &unknown, end);
}

static inline void offer(const struct sweep *sweep, struct leg_lane *lane,
			 const struct timeline_fact *stretch)
{
	int64_t end = stretch->time + stretch->duration;

	if (!lane || (!lane->open.count && end <= lane->next_edge))
		return;

	struct holding holding = {
		.kind = (intptr_t)map_get(&sweep->kinds, (uint64_t)stretch->source) - 1,
		.source = stretch->source,
		.task = stretch->task,
		.cpu = stretch->cpu,
		.level = stretch->level,
		.prio = stretch->prio,
	};

	if (holding.kind < 0)
		return;
	if (lane->now < stretch->time)
		advance_unknown(sweep, lane, stretch->time);
	advance(sweep, lane, &holding, end);
}

static void read_timeline(struct sweep *sweep, int64_t start, int64_t end)
{
	static const char kinds_sql[] =
		"SELECT id, class = 'task' FROM sources WHERE class <> 'unknown'";
	sqlite3_stmt *query = table_query(sweep->call, kinds_sql, NULL);
	struct fact_scan *scan = table_scan(sweep->call, "timeline_facts", start, end);
	const struct timeline_fact *stretch;
	struct timeline_fact spare;
	SCOPED(map_free) struct map by_cpu;
	int64_t row[2] = { 0 };

	map_reserve(&by_cpu, SPARSE_SLOTS);
	map_reserve(&sweep->kinds, SPARSE_SLOTS);
	FOR_EACH_ENTRY(entry, &sweep->cpu_lanes)
		map_put(&by_cpu, entry->key, entry->value);
	while (table_next(sweep->call, query, row))
		map_put(&sweep->kinds, (uint64_t)row[0],
			(void *)(intptr_t)(1 + (row[1] ? HELD_BY_TASK : HELD_BY_SOURCE)));
	while ((stretch = table_view_fact(sweep->call, scan, &spare))) {
		offer(sweep, map_get(&by_cpu, (uint64_t)stretch->cpu), stretch);
		offer(sweep, map_get(&sweep->task_lanes, (uint64_t)stretch->task), stretch);
	}
}

/* The view groups the signs of the whole trace, so a join of many calls reads it only once. */
static struct throttle_list list_throttles(struct table_call *call)
{
	static const char sql[] = "SELECT task, time_ns, time_ns + duration_ns, source "
				  "FROM _throttles ORDER BY task, time_ns";
	struct throttle_list *list = map_get(&call->memo, SWEEP_MEMO_KEY);

	if (list)
		return *list;

	sqlite3_stmt *query = table_query(call, sql, NULL);
	SCOPED(scoped_free) ARRAY(struct throttle) found = { 0 };
	struct throttle row = { 0 };

	while (table_next(call, query, &row))
		*array_push(&found) = row;
	list = arena_alloc(&call->arena, sizeof(*list));
	list->count = found.count;
	list->items =
		(const void *)arena_copy(&call->arena, found.items, found.count * sizeof(row));
	map_put(&call->memo, SWEEP_MEMO_KEY, list);
	return *list;
}

void holder_sweep(struct table_call *call, const leg_list *legs, holding_taker *take, void *context)
{
	SCOPED(sweep_free) struct sweep sweep = { .call = call, .take = take, .context = context };
	int64_t start = INT64_MAX, end = INT64_MIN;

	sweep.throttles = list_throttles(call);
	for (size_t i = 0; i < legs->count; i++) {
		add_leg(&sweep, &legs->items[i]);
		start = MIN(start, legs->items[i].start);
		end = MAX(end, legs->items[i].end);
	}
	if (!sweep.cpu_lanes.count && !sweep.task_lanes.count)
		return;
	start_lanes(&sweep, &sweep.cpu_lanes);
	start_lanes(&sweep, &sweep.task_lanes);
	read_timeline(&sweep, start, end);
	FOR_EACH_ENTRY(entry, &sweep.cpu_lanes)
		advance_unknown(&sweep, entry->value, end);
	FOR_EACH_ENTRY(entry, &sweep.task_lanes)
		advance_unknown(&sweep, entry->value, end);
}
