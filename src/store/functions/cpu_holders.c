/*
 * A leg is some time on one CPU. This adds up the stretches of the timeline that overlap some legs,
 * by holder. Time that no stretch accounts for is unknown, so the shares always sum to the legs.
 *
 *   CPU 0   A 100-130, irq 130-140, A 140-200        legs     CPU 0 120-150, CPU 1 150-190
 *   CPU 1   B 100-180, and then nothing              shares   B 30, A 20, irq 10, unknown 10
 */
#include <stdlib.h>

#include "store/functions/definitions.h"

/* A holder's key is its source, or its task negated. */
#define UNKNOWN_KEY 0

/* A row of the result. The sums are unsigned so that a damaged database cannot overflow them. */
struct share {
	int64_t place, places, source, task, prio;
	uint64_t ns, marked_ns, rest_ns;
	int64_t name_order;
};

struct holder {
	int64_t key, name_order;
	size_t row; /* where its share was put, perhaps by an earlier call */
};

struct leg {
	int64_t cpu, start, end, is_marked;
};

struct stretch {
	int64_t id, start, end, key, prio;
};

/* Sources of one name, such as two static functions, count as one holder. */
static void list_holders(struct table_call *call)
{
	static const char sql[] =
		"SELECT key, dense_rank() OVER (ORDER BY class, name, num, task) FROM ("
		"SELECT id AS key, class, name, num, NULL AS task FROM sources "
		"WHERE class NOT IN ('task', 'unknown') "
		"UNION ALL SELECT -id, 'task', comm, NULL, id FROM tasks "
		"UNION ALL SELECT 0, 'unknown', NULL, NULL, NULL) ORDER BY 2, 1";
	sqlite3_stmt *query = table_query(call, sql, NULL);
	struct holder found = { 0 }, *holder = NULL;

	while (table_next(call, query, &found)) {
		if (!holder || holder->name_order != found.name_order)
			holder = (struct holder *)arena_copy(&call->arena, &found, sizeof(found));
		map_put(&call->memo, (uint64_t)found.key, holder);
	}
}

/* Gives the share of the holder @key, which starts empty. NULL means that there is none. */
static struct share *share_of(struct table_call *call, int64_t key)
{
	struct holder *holder = map_get(&call->memo, (uint64_t)key);
	size_t count = call->rows.size / sizeof(struct share);

	if (!holder)
		return NULL;
	if (holder->row >= count ||
	    ((struct share *)call->rows.data)[holder->row].name_order != holder->name_order) {
		const struct share empty = { .source = key > 0 ? holder->key : NO_VALUE,
					     .task = key < 0 ? -key : NO_VALUE,
					     .prio = NO_VALUE,
					     .name_order = holder->name_order };

		holder->row = count;
		buffer_put(&call->rows, &empty, sizeof(empty));
	}
	return (struct share *)call->rows.data + holder->row;
}

static void add_time(struct share *share, const struct leg *leg, uint64_t ns)
{
	share->ns += ns;
	share->marked_ns += leg->is_marked > 0 ? ns : 0;
}

/* Starts a query for the stretches of @cpu whose ids are from @first to @last. */
static sqlite3_stmt *stretches_of(struct table_call *call, int64_t cpu, int64_t first, int64_t last)
{
	static const char sql[] =
		"SELECT f.id, time_ns, time_ns + duration_ns, "
		"iif(s.class = 'task', -task, source), prio "
		"FROM timeline_facts AS f CROSS JOIN sources AS s ON s.id = source "
		"WHERE +cpu = ?1 AND f.id BETWEEN ?2 AND ?3 ORDER BY f.id";

	return table_query(call, sql, (int64_t[]){ cpu, first, last });
}

/* One CPU's stretches are in time order, so a binary search skips those that end before @leg. */
static int64_t first_in_leg(struct table_call *call, const struct leg *leg, int64_t low,
			    int64_t high)
{
	struct stretch found = { 0 };

	while (low < high) {
		int64_t middle = low + (high - low) / 2;

		if (table_next(call, stretches_of(call, leg->cpu, middle, high - 1), &found) &&
		    found.end <= leg->start)
			low = found.id + 1;
		else
			high = middle;
	}
	return low;
}

/* Adds the stretches of one block, and gives how much of @leg they account for. */
static uint64_t add_block(struct table_call *call, const struct leg *leg, int64_t first,
			  int64_t last)
{
	sqlite3_stmt *query =
		stretches_of(call, leg->cpu, first_in_leg(call, leg, first, last), last);
	struct stretch stretch = { .end = leg->start };
	uint64_t known_ns = 0;

	while (stretch.end < leg->end && table_next(call, query, &stretch)) {
		int64_t from = MAX(stretch.start, leg->start), to = MIN(stretch.end, leg->end);
		struct share *share = to > from ? share_of(call, stretch.key) : NULL;

		if (!share)
			continue;
		add_time(share, leg, (uint64_t)to - (uint64_t)from);
		known_ns += (uint64_t)to - (uint64_t)from;
		if (stretch.key < 0 && stretch.prio != NO_VALUE &&
		    (share->prio == NO_VALUE || stretch.prio < share->prio))
			share->prio = stretch.prio;
	}
	return known_ns;
}

static void add_leg(struct table_call *call, const struct leg *leg)
{
	static const char sql[] =
		"SELECT first_id, last_id FROM _loaded_blocks WHERE totals = 'timeline_totals' "
		"AND last_ns > ?1 AND first_ns < ?2 AND CAST(first_id AS INTEGER) > 0";
	sqlite3_stmt *blocks = table_query(call, sql, (int64_t[]){ leg->start, leg->end });
	uint64_t unknown_ns = (uint64_t)leg->end - (uint64_t)leg->start;
	int64_t ids[2] = { 0 };
	struct share *share;

	while (leg->cpu != NO_VALUE && table_next(call, blocks, ids))
		unknown_ns -= add_block(call, leg, ids[0], ids[1]);
	if (unknown_ns && (share = share_of(call, UNKNOWN_KEY)))
		add_time(share, leg, unknown_ns);
}

static int compare_shares(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	if (a->ns != b->ns)
		return a->ns > b->ns ? -1 : 1;
	return (a->name_order > b->name_order) - (a->name_order < b->name_order);
}

static void rank_shares(struct share *shares, size_t count)
{
	uint64_t rest_ns = 0;

	qsort(shares, count, sizeof(*shares), compare_shares);
	for (size_t i = count; i-- > 0;) {
		shares[i].place = (int64_t)i + 1;
		shares[i].places = (int64_t)count;
		shares[i].rest_ns = rest_ns += shares[i].ns;
	}
}

static void split(struct table_call *call, sqlite3_value **arguments)
{
	static const char sql[] =
		"SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') AS start_ns, "
		"json_extract(value, '$[2]') AS end_ns, json_extract(value, '$[3]') "
		"FROM json_each(?1) WHERE end_ns > start_ns";
	sqlite3_stmt *legs = table_query(call, sql, NULL);
	struct leg leg = { 0 };

	if (!call->memo.count)
		list_holders(call);
	if (legs)
		sqlite3_bind_value(legs, 1, arguments[0]);
	while (table_next(call, legs, &leg))
		add_leg(call, &leg);
	if (call->rows.size)
		rank_shares((struct share *)call->rows.data,
			    call->rows.size / sizeof(struct share));
}

const struct table_function cpu_holders = {
	.name = "cpu_holders",
	.columns = "(place, places, source, task, prio, ns, marked_ns, rest_ns, name_order, "
		   "legs HIDDEN)",
	.row_size = sizeof(struct share),
	.argument_count = 1,
	.reads = "SELECT 1 FROM _loaded_blocks, timeline_facts, sources",
	.call = split,
};
