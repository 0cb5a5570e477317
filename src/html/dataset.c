#include "html/dataset.h"

#include <fnmatch.h>

#include "base/map.h"
#include "report/statement.h"

#define BUCKETS 64

static void put_name(struct datasets *out, const char *name)
{
	sink_printf(out->sink, "%s\"%s\":{\"columns\":[", out->count++ ? ",\n" : "", name);
	out->row_count = 0;
}

void dataset_open(struct datasets *out, const char *name, const char *columns)
{
	put_name(out, name);
	sink_printf(out->sink, "%s],\"rows\":[", columns);
}

void dataset_next_row(struct datasets *out)
{
	sink_put_text(out->sink, out->row_count++ ? ",\n[" : "\n[");
}

void dataset_close(struct datasets *out)
{
	sink_put_text(out->sink, "]}");
}

static bool is_moment(const char *column)
{
	return column && (!fnmatch("*start_ns", column, 0) || !fnmatch("*end_ns", column, 0));
}

static void put_row(struct datasets *out, sqlite3_stmt *rows)
{
	dataset_next_row(out);
	for (int i = 0; i < sqlite3_column_count(rows); i++) {
		struct cell cell = statement_cell(rows, i);

		if (cell.type == CELL_INTEGER && is_moment(sqlite3_column_name(rows, i)))
			cell.integer = (int64_t)((uint64_t)cell.integer - (uint64_t)out->origin);
		sink_put_text(out->sink, i ? "," : "");
		cell_put_json_in_html(out->sink, &cell);
	}
	sink_put_char(out->sink, ']');
}

int dataset_put_rows(struct datasets *out, const char *name, sqlite3_stmt *rows, size_t most,
		     struct error *err)
{
	size_t total = 0;
	int status;

	put_name(out, name);
	for (int i = 0; i < sqlite3_column_count(rows); i++) {
		struct cell column = text_cell(sqlite3_column_name(rows, i));

		sink_put_text(out->sink, i ? "," : "");
		cell_put_json_in_html(out->sink, &column);
	}
	sink_put_text(out->sink, "],\"rows\":[");
	while ((status = sql_step(rows, err)) > 0)
		if (total++ < most)
			put_row(out, rows);
	sink_printf(out->sink, "],\"total\":%zu}", total);
	return status;
}

struct histogram {
	int64_t key;
	int64_t counts[BUCKETS]; /* bucket n is from 2^(n-1) up to 2^n, and bucket 0 is 0 */
};

static void put_histogram(struct datasets *out, const struct histogram *histogram)
{
	for (int bucket = 0; bucket < BUCKETS; bucket++) {
		if (!histogram->counts[bucket])
			continue;
		dataset_next_row(out);
		sink_printf(out->sink, "%lld,%d,%lld]", (long long)histogram->key, bucket,
			    (long long)histogram->counts[bucket]);
	}
}

int dataset_put_histograms(struct datasets *out, const char *name, sqlite3_stmt *rows,
			   struct error *err)
{
	struct map by_key = { 0 };
	struct arena arena = { 0 };
	int status;

	while ((status = sql_step(rows, err)) > 0) {
		int64_t key = sqlite3_column_int64(rows, 0), ns = sqlite3_column_int64(rows, 1);
		struct histogram *histogram = map_get(&by_key, (uint64_t)key);

		if (!histogram && (!(histogram = arena_alloc(&arena, sizeof(*histogram))) ||
				   !map_put(&by_key, (uint64_t)key, histogram))) {
			status = error_no_memory(err);
			break;
		}
		histogram->key = key;
		histogram->counts[ns > 0 ? BUCKETS - __builtin_clzll((uint64_t)ns) : 0]++;
	}
	dataset_open(out, name, "\"key\",\"bucket\",\"count\"");
	for (size_t i = 0; i < by_key.capacity; i++)
		if (by_key.slots[i].value)
			put_histogram(out, by_key.slots[i].value);
	dataset_close(out);
	map_free(&by_key);
	arena_free(&arena);
	return status;
}
