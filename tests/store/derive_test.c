/* Tables that are derived from a database's ev_ tables equal those that its import wrote. */
#include <stdio.h>
#include <stdlib.h>

#include "base/files/file.h"
#include "store/read/derive.h"
#include "tests/unit.h"

static const char *const tables[] = {
	"run_facts",  "timeline_facts", "hcall_facts",	   "wait_facts",  "migration_facts",
	"run_totals", "delay_totals",	"timeline_totals", "wait_totals",
};

static bool is_compared(const struct database *database, const struct load_options *options,
			const struct schema_table *table)
{
	(void)database, (void)options;
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		if (!strcmp(table->name, tables[i]))
			return true;
	return false;
}

static int64_t count(sqlite3 *db, const char *pattern, const char *table)
{
	struct error err;
	sqlite3_stmt *row = sql_prepare(db, &err, pattern, table, table);

	assert_int_equal(sql_step(row, &err), 1);

	int64_t result = sql_integer(row, 0);

	sqlite3_finalize(row);
	return result;
}

static void derive_from(const char *sample)
{
	struct load_options options = { .selection = SELECT_EVERYTHING };
	struct needs needs = { .everything = true };
	struct database database = { 0 };
	struct input input;
	struct error err = { 0 };
	char path[4096];

	snprintf(path, sizeof(path), "%s/samples/%s", getenv("top_srcdir"), sample);
	if (input_open(&input, path, &err) < 0 ||
	    database_open(&database, &input, &options, &needs, &err) < 0 ||
	    derive_tables(&database, &input, &options, &needs, is_compared, &err) < 0)
		fail_msg("%s: %s", sample, err.message);
	assert_true(count(database.db, "SELECT count(*) FROM temp.%s", "run_facts") > 100);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		int64_t extra = count(
			database.db,
			"SELECT count(*) FROM (SELECT * FROM temp.%s EXCEPT SELECT * FROM main.%s)",
			tables[i]);
		int64_t lacking = count(
			database.db,
			"SELECT count(*) FROM (SELECT * FROM main.%s EXCEPT SELECT * FROM temp.%s)",
			tables[i]);

		if (extra || lacking)
			fail_msg("%s: %s has %lld rows too many, and lacks %lld", sample, tables[i],
				 (long long)extra, (long long)lacking);
	}
	assert_int_equal(count(database.db, "SELECT count(*) FROM temp.%s", "sources"),
			 count(database.db, "SELECT count(*) FROM main.%s", "sources"));
	database_close(&database);
	input_close(&input);
	needs_free(&needs);
}

TEST(from_a_32_bit_trace)
{
	derive_from("arm32-kwork.trace.dat");
}

TEST(from_hcalls)
{
	derive_from("ppc64le-hcall.trace.dat");
}

TEST(from_perf_data)
{
	derive_from("x86-kwork.perf.data");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(from_a_32_bit_trace),
		cmocka_unit_test(from_hcalls),
		cmocka_unit_test(from_perf_data),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
