/*
 * A leg is some time on one CPU. This adds up the time of some legs by holder. Time that no stretch
 * of the timeline accounts for is unknown, so the shares always sum to the legs.
 *
 *   CPU 0   A 100-130, irq 130-140, A 140-200        legs     CPU 0 120-150, CPU 1 150-190
 *   CPU 1   B 100-180, and then nothing              shares   B 30, A 20, irq 10, unknown 10
 *
 * cpu_holders() gives every share. _leading_holders() gives at most so many, of which the last
 * stands for itself and all that follow it. It thus spares sorting the thousands of a long queue.
 */
#include <stdlib.h>

#include "store/functions/definitions.h"
#include "store/functions/sweeps/holder_sweep.h"

/* A row of the result. The sums are unsigned so that a damaged database cannot overflow them. */
struct share {
	int64_t place, source, task, prio;
	uint64_t ns, marked_ns;
	int64_t is_throttle;
};

/* A row of _leading_holders(). It has `count` shares, and the idle task has `idle_ns` of them. */
struct leading_share {
	struct share share;
	int64_t count;
	uint64_t idle_ns;
};

/* While the shares are summed, a share's `place` is the `name_order` of its holder. */
struct holder {
	int64_t key, name_order;
	size_t row; /* where its share was put, perhaps by an earlier call */
};

/* A holder's key is its source, or its task negated. A throttle's is that of its timer, moved up.
 */
#define UNKNOWN_KEY 0
#define THROTTLE_KEYS (INT64_C(1) << 32)

/* Tasks often run in the order of their ids, so neighbours share an entry of the call's memo. */
#define KEYS_PER_ENTRY 16

static struct holder *find_holder(const struct table_call *call, uint64_t key)
{
	struct holder **neighbours = map_get(&call->memo, key / KEYS_PER_ENTRY);

	return neighbours ? neighbours[key % KEYS_PER_ENTRY] : NULL;
}

static void put_holder(struct table_call *call, uint64_t key, struct holder *holder)
{
	struct holder **neighbours = map_get(&call->memo, key / KEYS_PER_ENTRY);

	if (!neighbours) {
		neighbours = arena_alloc(&call->arena, sizeof(struct holder *[KEYS_PER_ENTRY]));
		map_put(&call->memo, key / KEYS_PER_ENTRY, neighbours);
	}
	neighbours[key % KEYS_PER_ENTRY] = holder;
}

/* Sources of one name, such as two static functions, count as one holder. */
static void list_holders(struct table_call *call)
{
	static const char sql[] =
		"SELECT key, dense_rank() OVER (ORDER BY class, name, num, task) FROM ("
		"SELECT id AS key, class, name, num, NULL AS task FROM sources "
		"WHERE class NOT IN ('task', 'unknown') "
		"UNION ALL SELECT -id, 'task', comm, NULL, id FROM tasks "
		"UNION SELECT ?1 + source, 'throttled', cause, NULL, NULL FROM _throttles "
		"UNION ALL SELECT 0, 'unknown', NULL, NULL, NULL) ORDER BY 2, 1";
	sqlite3_stmt *query = table_query(call, sql, (int64_t[]){ THROTTLE_KEYS });
	struct holder found = { 0 }, *holder = NULL;

	while (table_next(call, query, &found)) {
		if (!holder || holder->name_order != found.name_order)
			holder = (struct holder *)arena_copy(&call->arena, &found, sizeof(found));
		put_holder(call, (uint64_t)found.key, holder);
	}
}

static struct holder *holder_of(const struct table_call *call, const struct holding *part)
{
	uint64_t key = UNKNOWN_KEY;

	if (part->kind == HELD_BY_TASK && part->task > 0)
		key = (uint64_t)-part->task;
	else if (part->kind == HELD_BY_SOURCE)
		key = (uint64_t)part->source;
	else if (part->kind == HELD_BY_THROTTLE)
		key = (uint64_t)part->source + THROTTLE_KEYS;
	return find_holder(call, key) ?: find_holder(call, UNKNOWN_KEY);
}

/* Gives the share of @holder, which starts empty. */
static struct share *share_of(struct table_call *call, struct holder *holder)
{
	size_t count = call->rows.size / sizeof(struct share);

	if (holder->row >= count ||
	    ((struct share *)call->rows.data)[holder->row].place != holder->name_order) {
		const struct share empty = {
			.place = holder->name_order,
			.source = holder->key > 0 ? holder->key % THROTTLE_KEYS : NO_VALUE,
			.task = holder->key < 0 ? -holder->key : NO_VALUE,
			.prio = NO_VALUE,
			.is_throttle = holder->key > THROTTLE_KEYS,
		};

		holder->row = count;
		buffer_put(&call->rows, &empty, sizeof(empty));
	}
	return (struct share *)call->rows.data + holder->row;
}

/* The owner of a leg is 1 if the leg is marked. */
static void add_part(void *context, const struct sweep_leg *leg, const struct holding *part)
{
	struct holder *holder = holder_of(context, part);

	if (!holder)
		return;

	struct share *share = share_of(context, holder);
	uint64_t ns = (uint64_t)part->end - (uint64_t)part->start;

	share->ns += ns;
	share->marked_ns += leg->owner > 0 ? ns : 0;
	if (share->task != NO_VALUE && part->prio != NO_VALUE &&
	    (share->prio == NO_VALUE || part->prio < share->prio))
		share->prio = part->prio;
}

static int compare_shares(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	if (a->ns != b->ns)
		return a->ns > b->ns ? -1 : 1;
	return (a->place > b->place) - (a->place < b->place);
}

static void rank_shares(struct share *shares, size_t count)
{
	qsort(shares, count, sizeof(*shares), compare_shares);
	for (size_t i = 0; i < count; i++)
		shares[i].place = (int64_t)i + 1;
}

/* Leaves the shares in the rows, in no order. */
static void sum_shares(struct table_call *call, sqlite3_value *list)
{
	static const char sql[] =
		"SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') AS start_ns, "
		"json_extract(value, '$[2]') AS end_ns, json_extract(value, '$[4]'), "
		"json_extract(value, '$[3]') FROM json_each(?1) WHERE end_ns > start_ns";
	sqlite3_stmt *query = table_query(call, sql, NULL);
	SCOPED(scoped_free) leg_list legs = { 0 };
	struct sweep_leg leg = { 0 };

	if (!find_holder(call, UNKNOWN_KEY))
		list_holders(call);
	if (query)
		sqlite3_bind_value(query, 1, list);
	while (table_next(call, query, &leg))
		*array_push(&legs) = leg;
	holder_sweep(call, &legs, add_part, call);
}

static void split(struct table_call *call, sqlite3_value **arguments)
{
	sum_shares(call, arguments[0]);
	if (call->rows.size)
		rank_shares((struct share *)call->rows.data,
			    call->rows.size / sizeof(struct share));
}

/* Puts the @most largest of the shares first, in order. The others follow in none. */
static void move_leaders_up(struct share *shares, size_t count, size_t most)
{
	for (size_t i = 1; i < count; i++) {
		const struct share moving = shares[i];
		size_t at = i;

		for (size_t above = MIN(i, most);
		     above && compare_shares(&moving, &shares[above - 1]) < 0; at = --above)
			shares[at] = shares[above - 1];
		shares[at] = moving;
	}
}

static void split_leading(struct table_call *call, sqlite3_value **arguments)
{
	size_t most = (size_t)MAX(sqlite3_value_int(arguments[1]), 1);
	struct leading_share row = { 0 };
	int64_t idle = 0;

	table_next(call, table_query(call, IDLE_SOURCE_SQL, NULL), &idle);
	sum_shares(call, arguments[0]);

	SCOPED(buffer_free) struct buffer all = call->rows;
	struct share *shares = (struct share *)all.data;
	size_t count = all.size / sizeof(*shares);

	call->rows = (struct buffer){ 0 };
	move_leaders_up(shares, count, most);
	for (size_t i = 0; i < count; i++) {
		if (i < most) {
			row = (struct leading_share){ .share = shares[i] };
			row.share.place = (int64_t)i + 1;
		} else {
			row.share.ns += shares[i].ns;
			row.share.marked_ns += shares[i].marked_ns;
		}
		row.count++;
		row.idle_ns += shares[i].source == idle ? shares[i].ns : 0;
		if (i + 1 < most || i + 1 == count)
			buffer_put(&call->rows, &row, sizeof(row));
	}
}

const struct table_function cpu_holders = {
	.name = "cpu_holders",
	.columns = "(place, source, task, prio, ns, marked_ns, is_throttle, legs HIDDEN)",
	.row_size = sizeof(struct share),
	.argument_count = 1,
	.reads = "SELECT 1 FROM " SWEEP_READS,
	.call = split,
};

const struct table_function leading_holders = {
	.name = "_leading_holders",
	.columns = "(place, source, task, prio, ns, marked_ns, is_throttle, count, idle_ns, "
		   "legs HIDDEN, most HIDDEN)",
	.row_size = sizeof(struct leading_share),
	.argument_count = 2,
	.reads = "SELECT 1 FROM " SWEEP_READS,
	.call = split_leading,
};
