#include "store/functions/distributions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/map.h"

#define BUCKETS 64

enum {
	KEY,
	NS,
	START,
	CPU,
	PERCENTS,
	ARGUMENTS
};

struct distribution {
	int64_t key, total, max, max_start, max_cpu;
	ARRAY(int64_t) values;
};

struct distribution_set {
	struct map by_key;
	ARRAY(struct distribution *) all;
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
	found->max = -1;
	return map_put(&set->by_key, (uint64_t)key, found) ? found : NULL;
}

static int64_t integer_or_none(sqlite3_value *value)
{
	return sqlite3_value_type(value) == SQLITE_NULL ? NO_VALUE : sqlite3_value_int64(value);
}

static void collect(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct distribution_set *set = sqlite3_aggregate_context(context, sizeof(*set));
	int64_t ns = integer_or_none(arguments[NS]), *slot;

	(void)count;
	if (ns < 0)
		return;
	if (set && !set->percents)
		set->percents = sqlite3_mprintf("%s", sqlite3_value_text(arguments[PERCENTS]));

	struct distribution *found =
		set && set->percents ? find_distribution(set, sqlite3_value_int64(arguments[KEY]))
				     : NULL;

	if (!found || !(slot = array_push(&found->values))) {
		sqlite3_result_error_nomem(context);
		return;
	}
	*slot = ns;
	if (found->total != NO_VALUE && __builtin_add_overflow(found->total, ns, &found->total))
		found->total = NO_VALUE;
	if (ns < found->max)
		return;

	int64_t start = integer_or_none(arguments[START]);

	if (ns > found->max || start < found->max_start) {
		found->max = ns;
		found->max_start = start;
		found->max_cpu = integer_or_none(arguments[CPU]);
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

static void put_percentiles(sqlite3_str *json, const int64_t *sorted, size_t count,
			    const char *percents)
{
	sqlite3_str_appendall(json, "\"percentiles\":[");
	for (const char *at = percents; *at; at += *at == ',') {
		double percent = fmin(strtod(at, NULL), 100);
		/* The margin keeps 99.9% of 1000 at 999, though 99.9 is not exact in binary. */
		size_t rank = (size_t)fmax(ceil(percent * (double)count / 100 - 1e-7), 1);

		sqlite3_str_appendf(json, "%s%lld", at == percents ? "" : ",",
				    (long long)sorted[MIN(rank, count) - 1]);
		at += strcspn(at, ",");
	}
	sqlite3_str_appendall(json, "],");
}

static void put_buckets(sqlite3_str *json, const int64_t *sorted, size_t count)
{
	sqlite3_str_appendall(json, "\"buckets\":[");
	for (size_t bucket = 0, at = 0; bucket < BUCKETS && at < count; bucket++) {
		size_t first = at;

		while (at < count && (uint64_t)sorted[at] < UINT64_C(1) << bucket)
			at++;
		sqlite3_str_appendf(json, "%s%lld", bucket ? "," : "", (long long)(at - first));
	}
	sqlite3_str_appendall(json, "]");
}

static void put_distribution(sqlite3_str *json, struct distribution *one, const char *percents)
{
	int64_t *values = one->values.items;
	size_t count = one->values.count;

	qsort(values, count, sizeof(*values), compare_integers);
	sqlite3_str_appendall(json, sqlite3_str_length(json) > 1 ? ",{" : "{");
	put_member(json, "key", one->key);
	put_member(json, "count", (int64_t)count);
	put_member(json, "total_ns", one->total);
	put_member(json, "min_ns", values[0]);
	put_member(json, "max_ns", one->max);
	put_member(json, "max_start_ns", one->max_start);
	put_member(json, "max_cpu", one->max_cpu);
	put_percentiles(json, values, count, percents);
	put_buckets(json, values, count);
	sqlite3_str_appendall(json, "}");
}

static void give_distributions(sqlite3_context *context)
{
	struct distribution_set *set = sqlite3_aggregate_context(context, 0);
	sqlite3_str *json = sqlite3_str_new(sqlite3_context_db_handle(context));

	sqlite3_str_appendall(json, "[");
	for (size_t i = 0; set && i < set->all.count; i++) {
		if (set->all.items[i]->values.count)
			put_distribution(json, set->all.items[i], set->percents);
		free(set->all.items[i]->values.items);
		free(set->all.items[i]);
	}
	sqlite3_str_appendall(json, "]");
	if (set) {
		map_free(&set->by_key);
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
