/*
 * The project's log2 histogram and its nearest rank are both here.
 *
 * The aggregate distributions(key, ns, start_ns, cpu, percents) sums up many keys in one pass, with
 * no GROUP BY. It skips rows whose ns is NULL or negative, and gives a JSON object for each key:
 *
 *   key, count, total_ns, min_ns, max_ns
 *   max_start_ns, max_cpu   These are of the earliest of the longest.
 *   cpus                    This has the cpu, count and total_ns of each CPU, in no order.
 *   percentiles             There is one for each of `percents`, which is text such as '50,99.9'.
 *   buckets                 Index 0 counts 0 ns, and index N counts from 2^(N-1) to below 2^N.
 *
 * Memory grows with the keys and their CPUs, and not with the values.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/array.h"
#include "store/functions/definitions.h"
#include "store/functions/ranks.h"

enum {
	KEY,
	NS,
	START,
	CPU,
	PERCENTS
};

struct cpu_part {
	int64_t count;
	double total;
};

struct distribution {
	int64_t index; /* in `all` */
	int64_t key, count, total, min, max, max_start, max_cpu;
	struct map by_cpu;
	ARRAY(int64_t) buckets;
};

struct percentile {
	double percent;
	size_t position; /* in `percents` */
};

struct distribution_set {
	struct map by_key;
	ARRAY(struct distribution *) all;
	ARRAY(struct percentile) percentiles; /* from the lowest up */
	struct ranks ranks;		      /* It has the values, if any percentile is wanted. */
	struct error error;
	bool has_failed;
	struct arena arena;
};

static struct distribution *find_distribution(struct distribution_set *set, int64_t key)
{
	struct distribution *found = map_get(&set->by_key, (uint64_t)key);

	if (unlikely(!found)) {
		found = *array_push(&set->all) = arena_alloc(&set->arena, sizeof(*found));
		*found = (struct distribution){ .index = (int64_t)set->all.count - 1,
						.key = key,
						.min = INT64_MAX,
						.max = -1 };
		map_put(&set->by_key, (uint64_t)key, found);
	}
	return found;
}

static void count_value(struct distribution *one, int64_t ns)
{
	size_t bucket = log2_bucket(ns);

	if (bucket >= one->buckets.count)
		array_extend_to(&one->buckets, bucket + 1);
	one->buckets.items[bucket]++;
	one->count++;
	one->min = MIN(one->min, ns);
	if (one->total != NO_VALUE && __builtin_add_overflow(one->total, ns, &one->total))
		one->total = NO_VALUE;
}

static void count_on_cpu(struct arena *arena, struct map *by_cpu, int64_t cpu, int64_t ns)
{
	struct cpu_part *part = map_get(by_cpu, (uint64_t)cpu);

	if (!part)
		map_put(by_cpu, (uint64_t)cpu, part = arena_alloc(arena, sizeof(*part)));
	part->count++;
	part->total += (double)ns;
}

static int compare_percents(const void *left, const void *right)
{
	const struct percentile *a = left, *b = right;

	return (a->percent > b->percent) - (a->percent < b->percent);
}

static void parse_percents(struct distribution_set *set, const char *percents)
{
	for (const char *at = percents; at && *at; at += *at == ',') {
		/* The maximum also turns NaN, which has no order, into 0. */
		struct percentile parsed = { fmax(strtod(at, NULL), 0), set->percentiles.count };

		*array_push(&set->percentiles) = parsed;
		at += strcspn(at, ",");
	}
	if (set->percentiles.count)
		qsort(set->percentiles.items, set->percentiles.count, sizeof(struct percentile),
		      compare_percents);
}

void distributions_collect(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct distribution_set *set = sqlite3_aggregate_context(context, sizeof(*set));
	int64_t ns = sql_value_integer(arguments[NS]), cpu = sql_value_integer(arguments[CPU]);

	(void)count;
	if (ns < 0)
		return;
	if (unlikely(!set))
		memory_exhausted();
	if (!set->all.count)
		parse_percents(set, (const char *)sqlite3_value_text(arguments[PERCENTS]));

	struct distribution *found = find_distribution(set, sqlite3_value_int64(arguments[KEY]));

	if (set->percentiles.count &&
	    ranks_add(&set->ranks, (struct grouped_value){ found->index, ns }, &set->error) < 0) {
		set->has_failed = true;
		sqlite3_result_error(context, set->error.message, -1);
		return;
	}
	count_value(found, ns);
	count_on_cpu(&set->arena, &found->by_cpu, cpu, ns);
	if (ns < found->max)
		return;

	int64_t start = sql_value_integer(arguments[START]);

	if (ns > found->max || start < found->max_start) {
		found->max = ns;
		found->max_start = start;
		found->max_cpu = cpu;
	}
}

static void put_member(sqlite3_str *json, const char *name, int64_t value)
{
	if (value == NO_VALUE)
		sqlite3_str_appendf(json, "\"%s\":null,", name);
	else
		sqlite3_str_appendf(json, "\"%s\":%lld,", name, (long long)value);
}

size_t nearest_rank(double percent, size_t count)
{
	/* The margin keeps 99.9% of 1000 at 999, though 99.9 is not exact in binary. */
	double rank = ceil(percent * (double)count / 100 - 1e-7);

	return (size_t)fmin(fmax(rank, 1), (double)count) - 1;
}

/* The keys before this one have @before values in all. */
static void put_percentiles(sqlite3_str *json, struct distribution_set *set, uint64_t before,
			    size_t count)
{
	SCOPED(scoped_free) int64_t *values = allocate(set->percentiles.count, sizeof(*values));

	for (size_t i = 0; i < set->percentiles.count && !set->has_failed; i++) {
		const struct percentile *wanted = &set->percentiles.items[i];

		set->has_failed =
			ranks_find(&set->ranks, before + nearest_rank(wanted->percent, count),
				   &values[wanted->position], &set->error) < 0;
	}
	sqlite3_str_appendall(json, "\"percentiles\":[");
	for (size_t i = 0; i < set->percentiles.count; i++)
		sqlite3_str_appendf(json, "%s%lld", i ? "," : "", (long long)values[i]);
	sqlite3_str_appendall(json, "],");
}

static void put_cpus(sqlite3_str *json, const struct map *by_cpu)
{
	sqlite3_str_appendall(json, "\"cpus\":[");
	for (size_t i = 0, written = 0; i < by_cpu->capacity; i++) {
		const struct cpu_part *part = by_cpu->slots[i].value;

		if (!part)
			continue;
		sqlite3_str_appendall(json, written++ ? ",{" : "{");
		put_member(json, "cpu", (int64_t)by_cpu->slots[i].key);
		put_member(json, "count", part->count);
		sqlite3_str_appendf(json, "\"total_ns\":%.0f}", part->total);
	}
	sqlite3_str_appendall(json, "],");
}

static void put_distribution(sqlite3_str *json, struct distribution_set *set,
			     const struct distribution *one, uint64_t before)
{
	sqlite3_str_appendall(json, sqlite3_str_length(json) > 1 ? ",{" : "{");
	put_member(json, "key", one->key);
	put_member(json, "count", one->count);
	put_member(json, "total_ns", one->total);
	put_member(json, "min_ns", one->min);
	put_member(json, "max_ns", one->max);
	put_member(json, "max_start_ns", one->max_start);
	put_member(json, "max_cpu", one->max_cpu);
	put_cpus(json, &one->by_cpu);
	put_percentiles(json, set, before, (size_t)one->count);
	sqlite3_str_appendall(json, "\"buckets\":[");
	for (size_t i = 0; i < one->buckets.count; i++)
		sqlite3_str_appendf(json, "%s%lld", i ? "," : "", (long long)one->buckets.items[i]);
	sqlite3_str_appendall(json, "]}");
}

static void free_set(struct distribution_set *set)
{
	for (size_t i = 0; i < set->all.count; i++) {
		map_free(&set->all.items[i]->by_cpu);
		free(set->all.items[i]->buckets.items);
	}
	map_free(&set->by_key);
	arena_free(&set->arena);
	ranks_free(&set->ranks);
	free(set->all.items);
	free(set->percentiles.items);
}

void distributions_give(sqlite3_context *context)
{
	struct distribution_set *set = allocated(sqlite3_aggregate_context(context, sizeof(*set)));
	sqlite3_str *json = sqlite3_str_new(sqlite3_context_db_handle(context));
	uint64_t before = 0;

	sqlite3_str_appendall(json, "[");
	for (size_t i = 0; i < set->all.count && !set->has_failed; i++) {
		put_distribution(json, set, set->all.items[i], before);
		before += (uint64_t)set->all.items[i]->count;
	}
	sqlite3_str_appendall(json, "]");
	free_set(set);

	int status = sqlite3_str_errcode(json);

	sqlite3_result_text(context, sqlite3_str_finish(json), -1, sqlite3_free);
	if (set->has_failed)
		sqlite3_result_error(context, set->error.message, -1);
	else if (status != SQLITE_OK)
		sqlite3_result_error_code(context, status);
}
