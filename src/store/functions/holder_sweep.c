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
#include "store/functions/holder_sweep.h"

#include <stdlib.h>

/* A leg opens or closes. */
struct edge {
	int64_t lane, time;
	uint32_t piece;
	bool opens;
};

/* A piece is a part of a leg that is not throttled. */
struct leg_piece {
	const struct sweep_leg *leg;
	int64_t start;
	size_t place; /* among the open pieces of its lane */
};

struct leg_lane {
	const struct edge *next, *end;
	int64_t now, crowded_since;
	ARRAY(struct leg_piece *) open;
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
	ARRAY(struct leg_piece) pieces;
	ARRAY(struct edge) edges; /* by lane, and then by time */
	struct map lanes;	  /* by the CPU's number, or by the task's id negated */
	struct map kinds;	  /* by source; an enum holding_kind plus one */
};

static void sweep_free(struct sweep *sweep)
{
	FOR_EACH_ENTRY(entry, &sweep->lanes) {
		free(((struct leg_lane *)entry->value)->open.items);
		free(entry->value);
	}
	map_free(&sweep->lanes);
	map_free(&sweep->kinds);
	free(sweep->pieces.items);
	free(sweep->edges.items);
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
	struct edge edge = { is_of_task ? -leg->task : leg->cpu, start,
			     (uint32_t)sweep->pieces.count, true };

	if (leg->cpu < 0 && !is_of_task) {
		give(sweep, leg, plain_holding(HELD_BY_UNKNOWN, start, end));
	} else if (end > start) {
		*array_push(&sweep->pieces) = (struct leg_piece){ leg, start, 0 };
		*array_push(&sweep->edges) = edge;
		*array_push(&sweep->edges) = (struct edge){ edge.lane, end, edge.piece, false };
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

static int compare_edges(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	if (a->lane != b->lane)
		return a->lane < b->lane ? -1 : 1;
	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return a->opens - b->opens;
}

static void make_lanes(struct sweep *sweep)
{
	struct edge *edges = sweep->edges.items;
	struct leg_lane *lane = NULL;

	qsort(edges, sweep->edges.count, sizeof(*edges), compare_edges);
	for (const struct edge *edge = edges; edge < edges + sweep->edges.count; edge++) {
		if (!lane || edge->lane != lane->next->lane) {
			lane = allocate(1, sizeof(*lane));
			*lane = (struct leg_lane){ .next = edge, .now = edge->time };
			map_put(&sweep->lanes, (uint64_t)edge->lane, lane);
		}
		lane->end = edge + 1;
	}
}

static void give_crowd(const struct sweep *sweep, const struct leg_lane *lane,
		       const struct leg_piece *piece)
{
	give(sweep, piece->leg,
	     plain_holding(HELD_BY_CROWD, MAX(piece->start, lane->crowded_since), lane->now));
}

static void pass_edge(const struct sweep *sweep, struct leg_lane *lane)
{
	const struct edge *edge = lane->next++;
	struct leg_piece *piece = &sweep->pieces.items[edge->piece];

	if (edge->opens) {
		if (lane->open.count == MOST_OVERLAPPING_LEGS)
			lane->crowded_since = lane->now;
		piece->place = lane->open.count;
		*array_push(&lane->open) = piece;
		return;
	}
	if (lane->open.count > MOST_OVERLAPPING_LEGS)
		give_crowd(sweep, lane, piece);
	lane->open.items[piece->place] = lane->open.items[--lane->open.count];
	lane->open.items[piece->place]->place = piece->place;
	for (size_t i = 0; lane->open.count == MOST_OVERLAPPING_LEGS && i < lane->open.count; i++)
		give_crowd(sweep, lane, lane->open.items[i]);
}

/* Moves @lane on to the end of @holding, which has all the time since the lane was last moved. */
static void advance(const struct sweep *sweep, struct leg_lane *lane, struct holding holding)
{
	const int64_t end = holding.end;

	while (lane->next < lane->end && lane->now < end) {
		holding.start = lane->now;
		holding.end = lane->now = MIN(end, lane->next->time);
		for (size_t i = 0;
		     lane->open.count <= MOST_OVERLAPPING_LEGS && i < lane->open.count; i++)
			give(sweep, lane->open.items[i]->leg, holding);
		while (lane->next < lane->end && lane->next->time == lane->now)
			pass_edge(sweep, lane);
	}
}

static void offer(const struct sweep *sweep, int64_t key, const struct holding *stretch)
{
	struct leg_lane *lane = map_get(&sweep->lanes, (uint64_t)key);

	if (!lane)
		return;
	advance(sweep, lane, plain_holding(HELD_BY_UNKNOWN, lane->now, stretch->start));
	advance(sweep, lane, *stretch);
}

/* Reads the stretches whose ids are from @first to @last, and that overlap @start to @end. */
static void read_block(struct sweep *sweep, int64_t first, int64_t last, int64_t start, int64_t end)
{
	static const char sql[] =
		"SELECT time_ns, time_ns + duration_ns, NULL, source, task, cpu, level, prio "
		"FROM timeline_facts WHERE id BETWEEN ?1 AND ?2 "
		"AND time_ns < ?4 AND time_ns + duration_ns > ?3";
	sqlite3_stmt *query = table_query(sweep->call, sql, (int64_t[]){ first, last, start, end });
	struct holding stretch = { 0 };

	while (table_next(sweep->call, query, &stretch)) {
		stretch.kind = (intptr_t)map_get(&sweep->kinds, (uint64_t)stretch.source) - 1;
		if (stretch.kind < 0)
			continue;
		if (stretch.cpu >= 0)
			offer(sweep, stretch.cpu, &stretch);
		if (stretch.task > 0)
			offer(sweep, -stretch.task, &stretch);
	}
}

static void read_timeline(struct sweep *sweep, int64_t start, int64_t end)
{
	static const char kinds_sql[] =
		"SELECT id, class = 'task' FROM sources WHERE class <> 'unknown'";
	static const char blocks_sql[] =
		"SELECT first_id, last_id FROM _loaded_blocks WHERE totals = 'timeline_totals' "
		"AND last_ns > ?1 AND first_ns < ?2 ORDER BY first_id";
	sqlite3_stmt *query = table_query(sweep->call, kinds_sql, NULL);
	int64_t row[2] = { 0 };

	while (table_next(sweep->call, query, row))
		map_put(&sweep->kinds, (uint64_t)row[0],
			(void *)(intptr_t)(1 + (row[1] ? HELD_BY_TASK : HELD_BY_SOURCE)));
	query = table_query(sweep->call, blocks_sql, (int64_t[]){ start, end });
	while (table_next(sweep->call, query, row))
		read_block(sweep, row[0], row[1], start, end);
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
	if (!sweep.edges.count)
		return;
	make_lanes(&sweep);
	read_timeline(&sweep, start, end);
	FOR_EACH_ENTRY(entry, &sweep.lanes)
		advance(&sweep, entry->value, plain_holding(HELD_BY_UNKNOWN, 0, end));
}
