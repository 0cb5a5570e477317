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
 * If `percents` is empty, no single value is kept in memory.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/array.h"
#include "store/functions/definitions.h"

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
	int64_t key, count, total, min, max, max_start, max_cpu;
	struct map by_cpu;
	ARRAY(int64_t) buckets;
	ARRAY(int64_t) values; /* kept only if percentiles are wanted */
};

struct distribution_set {
	struct map by_key;
	ARRAY(struct distribution *) all;
	const char *percents;
	struct arena arena;
};

static struct distribution *find_distribution(struct distribution_set *set, int64_t key)
{
	struct distribution *found = map_get(&set->by_key, (uint64_t)key);

	if (unlikely(!found)) {
		found = *array_push(&set->all) = arena_alloc(&set->arena, sizeof(*found));
		*found = (struct distribution){ .key = key, .min = INT64_MAX, .max = -1 };
		map_put(&set->by_key, (uint64_t)key, found);
	}
	return found;
}

static void count_value(struct distribution *one, int64_t ns, bool keeps_value)
{
	size_t bucket = log2_bucket(ns);

	if (bucket >= one->buckets.count)
		array_extend_to(&one->buckets, bucket + 1);
	if (keeps_value)
		*array_push(&one->values) = ns;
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

void distributions_collect(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct distribution_set *set = sqlite3_aggregate_context(context, sizeof(*set));
	int64_t ns = sql_value_integer(arguments[NS]), cpu = sql_value_integer(arguments[CPU]);

	(void)count;
	if (ns < 0)
		return;
	if (unlikely(!set))
		memory_exhausted();
	if (!set->percents) {
		const char *percents = (const char *)sqlite3_value_text(arguments[PERCENTS]);

		set->percents = arena_strdup(&set->arena, percents ? percents : "");
	}

	struct distribution *found = find_distribution(set, sqlite3_value_int64(arguments[KEY]));

	count_value(found, ns, *set->percents);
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

static int compare_integers(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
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

static void put_percentiles(sqlite3_str *json, int64_t *values, size_t count, const char *percents)
{
	if (count)
		qsort(values, count, sizeof(*values), compare_integers);
	sqlite3_str_appendall(json, "\"percentiles\":[");
	for (const char *at = percents; *at; at += *at == ',') {
		sqlite3_str_appendf(json, "%s%lld", at == percents ? "" : ",",
				    (long long)values[nearest_rank(strtod(at, NULL), count)]);
		at += strcspn(at, ",");
	}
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

static void put_distribution(sqlite3_str *json, struct distribution *one, const char *percents)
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
	put_percentiles(json, one->values.items, one->values.count, percents);
	sqlite3_str_appendall(json, "\"buckets\":[");
	for (size_t i = 0; i < one->buckets.count; i++)
		sqlite3_str_appendf(json, "%s%lld", i ? "," : "", (long long)one->buckets.items[i]);
	sqlite3_str_appendall(json, "]}");
}

void distributions_give(sqlite3_context *context)
{
	struct distribution_set *set = sqlite3_aggregate_context(context, 0);
	sqlite3_str *json = sqlite3_str_new(sqlite3_context_db_handle(context));

	sqlite3_str_appendall(json, "[");
	for (size_t i = 0; set && i < set->all.count; i++) {
		put_distribution(json, set->all.items[i], set->percents);
		map_free(&set->all.items[i]->by_cpu);
		free(set->all.items[i]->buckets.items);
		free(set->all.items[i]->values.items);
	}
	sqlite3_str_appendall(json, "]");
	if (set) {
		map_free(&set->by_key);
		arena_free(&set->arena);
		free(set->all.items);
	}

	int status = sqlite3_str_errcode(json);

	sqlite3_result_text(context, sqlite3_str_finish(json), -1, sqlite3_free);
	if (status != SQLITE_OK)
		sqlite3_result_error_code(context, status);
}
