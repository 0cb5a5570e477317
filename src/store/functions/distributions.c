#include "store/functions/distributions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"

enum {
	KEY,
	NS,
	START,
	CPU,
	PERCENTS,
	ARGUMENTS
};

struct cpu_part {
	int64_t count;
	double total;
};

struct distribution {
	int64_t key, count, total, min, max, max_start, max_cpu;
	struct map by_cpu;
	ARRAY(int64_t) buckets;
	ARRAY(int64_t) values; /* These are kept only if percentiles are wanted. */
};

struct distribution_set {
	struct map by_key;
	ARRAY(struct distribution *) all;
	struct arena cpu_parts;
	char *percents;
};

static struct distribution *find_distribution(struct distribution_set *set, int64_t key)
{
	struct distribution *found = map_get(&set->by_key, (uint64_t)key), **slot;

	if (likely(found))
		return found;
	if (!(found = calloc(1, sizeof(*found))) || !(slot = array_push(&set->all))) {
		free(found);
		return NULL;
	}
	*slot = found;
	found->key = key;
	found->min = INT64_MAX;
	found->max = -1;
	return map_put(&set->by_key, (uint64_t)key, found) ? found : NULL;
}

static bool count_value(struct distribution *one, int64_t ns, bool keeps_value)
{
	size_t bucket = ns ? (size_t)(64 - __builtin_clzll((uint64_t)ns)) : 0;

	if ((bucket >= one->buckets.count && !array_extend_to(&one->buckets, bucket + 1)) ||
	    (keeps_value && !array_extend_to(&one->values, one->values.count + 1)))
		return false;
	if (keeps_value)
		one->values.items[one->count] = ns;
	one->buckets.items[bucket]++;
	one->count++;
	one->min = MIN(one->min, ns);
	if (one->total != NO_VALUE && __builtin_add_overflow(one->total, ns, &one->total))
		one->total = NO_VALUE;
	return true;
}

static bool count_on_cpu(struct arena *arena, struct map *by_cpu, int64_t cpu, int64_t ns)
{
	struct cpu_part *part = map_get(by_cpu, (uint64_t)cpu);

	if (!part &&
	    (!(part = arena_alloc(arena, sizeof(*part))) || !map_put(by_cpu, (uint64_t)cpu, part)))
		return false;
	part->count++;
	part->total += (double)ns;
	return true;
}

static void collect(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct distribution_set *set = sqlite3_aggregate_context(context, sizeof(*set));
	int64_t ns = sql_value_integer(arguments[NS]), cpu = sql_value_integer(arguments[CPU]);

	(void)count;
	if (ns < 0)
		return;
	if (set && !set->percents)
		set->percents = sqlite3_mprintf("%s", sqlite3_value_text(arguments[PERCENTS]));

	struct distribution *found =
		set && set->percents ? find_distribution(set, sqlite3_value_int64(arguments[KEY]))
				     : NULL;

	if (!found || !count_value(found, ns, *set->percents) ||
	    !count_on_cpu(&set->cpu_parts, &found->by_cpu, cpu, ns)) {
		sqlite3_result_error_nomem(context);
		return;
	}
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

static void give_distributions(sqlite3_context *context)
{
	struct distribution_set *set = sqlite3_aggregate_context(context, 0);
	sqlite3_str *json = sqlite3_str_new(sqlite3_context_db_handle(context));

	sqlite3_str_appendall(json, "[");
	for (size_t i = 0; set && i < set->all.count; i++) {
		if (set->all.items[i]->count)
			put_distribution(json, set->all.items[i], set->percents);
		map_free(&set->all.items[i]->by_cpu);
		free(set->all.items[i]->buckets.items);
		free(set->all.items[i]->values.items);
		free(set->all.items[i]);
	}
	sqlite3_str_appendall(json, "]");
	if (set) {
		map_free(&set->by_key);
		arena_free(&set->cpu_parts);
		free(set->all.items);
		sqlite3_free(set->percents);
	}

	int status = sqlite3_str_errcode(json);

	sqlite3_result_text(context, sqlite3_str_finish(json), -1, sqlite3_free);
	if (status != SQLITE_OK)
		sqlite3_result_error_code(context, status);
}

int distributions_register(sqlite3 *db, struct error *err)
{
	if (sqlite3_create_function(db, "distributions", ARGUMENTS,
				    SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, NULL, collect,
				    give_distributions))
		return sql_error(db, err);
	return 0;
}
