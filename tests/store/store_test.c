/* The pages that we write, as SQLite reads them, and the sums. */
#include <stdlib.h>
#include <unistd.h>

#include "base/files/file.h"
#include "store/read/fd_vfs.h"
#include "store/read/row_scan.h"
#include "store/schema.h"
#include "store/totals/intervals.h"
#include "store/write/table_file.h"
#include "tests/unit.h"

struct one_table {
	struct file file;
	struct table_file tables;
	struct btree *tree;
	struct row row;
	sqlite3 *db;
	sqlite3_stmt *rows;
};

static struct one_table *start_table(void)
{
	struct one_table *table = calloc(1, sizeof(*table));
	struct error err;

	if (!table || file_open_temporary(&table->file, &err) < 0)
		abort();
	row_init(&table->row);
	table_file_start(&table->tables, table->file.fd);
	table_file_declare(&table->tables, "TABLE", "t", "(value)");
	table->tree = table_file_rows(&table->tables, "t");
	return table;
}

static void free_table(struct one_table *table)
{
	sqlite3_finalize(table->rows);
	sqlite3_close(table->db);
	table_file_free(&table->tables);
	file_close(&table->file);
	buffer_free(&table->row.body);
	free(table);
}

/* Leaves `rows` ready to step through rowid and value. */
static void read_back(struct one_table *table)
{
	struct error err;

	assert_int_equal(table_file_finish(&table->tables, 1, 1, &err), 0);
	assert_int_equal(fd_vfs_open(table->file.fd, &table->db), SQLITE_OK);

	sqlite3_stmt *check = sql_prepare(table->db, &err, "PRAGMA integrity_check");

	assert_int_equal(sql_step(check, &err), 1);
	assert_string_equal(sql_text(check, 0), "ok");
	sqlite3_finalize(check);
	table->rows = sql_prepare(table->db, &err, "SELECT rowid, value FROM t");
}

static void expect_refusal(struct one_table *table, const char *cause)
{
	struct error err;

	assert_int_equal(table_file_finish(&table->tables, 1, 1, &err), -1);
	assert_string_equal(err.message, cause);
	free_table(table);
}

static void end_table(struct one_table *table)
{
	assert_int_equal(sqlite3_step(table->rows), SQLITE_DONE);
	free_table(table);
}

TEST(integers_and_rowids_of_every_size)
{
	struct one_table *table = start_table();
	int64_t values[4 * 63];
	size_t count = 0;

	for (int bit = 63; bit > 1; bit--) {
		values[count++] = (int64_t)(UINT64_MAX << bit);
		values[count++] = (int64_t)(UINT64_MAX << (bit - 1)) - 1;
	}
	for (int bit = 1; bit < 63; bit++) {
		values[count++] = (INT64_C(1) << bit) - 1;
		values[count++] = INT64_C(1) << bit;
	}
	values[count++] = INT64_MAX;
	for (size_t i = 0; i < count; i++) {
		row_start(&table->row);
		row_put_any_integer(&table->row, values[i]);
		btree_append_at(table->tree, values[i], &table->row);
	}
	read_back(table);
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(sqlite3_step(table->rows), SQLITE_ROW);
		assert_int_equal(sqlite3_column_int64(table->rows, 0), values[i]);
		assert_int_equal(sqlite3_column_int64(table->rows, 1), values[i]);
	}
	end_table(table);
}

/* Gives how many rows took the quick way. */
static size_t append_integers(struct btree *tree, struct row *row, bool tries)
{
	size_t quick_count = 0;

	for (uint64_t i = 1; i < 20000; i++) {
		int64_t values[15], rowid = (int64_t)(i * i * i);

		for (size_t at = 0; at < ARRAY_SIZE(values); at++)
			values[at] = at > i % 20 || (i + at) % 23 == 0
					     ? NO_VALUE
					     : (int64_t)hash_u64(i + at) >>
						       (i % 5 ? i * (at + 1) % 64 : 0);
		if (tries && btree_try_integers(tree, rowid, 1, values, ARRAY_SIZE(values))) {
			quick_count++;
			continue;
		}
		row_put_integers(row_start_keyed(row), values, ARRAY_SIZE(values));
		btree_append_at(tree, rowid, row);
	}
	return quick_count;
}

TEST(rows_of_integers_give_the_same_pages_either_way)
{
	struct one_table *tables[] = { start_table(), start_table() };
	uint8_t pages[2][BTREE_PAGE_SIZE];

	for (size_t i = 0; i < 2; i++) {
		struct table_file *file = &tables[i]->tables;

		table_file_declare(
			file, "TABLE", "wide",
			"(id INTEGER PRIMARY KEY, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)");
		assert_true(append_integers(table_file_rows(file, "wide"), &tables[i]->row, i) >=
			    i * 15000);
		read_back(tables[i]);
	}
	for (off_t at = 0; pread(tables[0]->file.fd, pages[0], BTREE_PAGE_SIZE, at);
	     at += BTREE_PAGE_SIZE) {
		assert_int_equal(pread(tables[1]->file.fd, pages[1], BTREE_PAGE_SIZE, at),
				 BTREE_PAGE_SIZE);
		assert_memory_equal(pages[0], pages[1], BTREE_PAGE_SIZE);
	}
	free_table(tables[0]);
	free_table(tables[1]);
}

static size_t next_size(size_t size)
{
	return size + (size < 8300 ? 1 : 997);
}

TEST(rows_of_every_size_across_overflow_pages)
{
	static uint8_t bytes[40000];
	struct one_table *table = start_table();

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (uint8_t)(i * 7 + i / 251);
	for (size_t size = 1; size < sizeof(bytes); size = next_size(size)) {
		row_start(&table->row);
		row_put_blob(&table->row, bytes, size);
		btree_append(table->tree, &table->row);
	}
	read_back(table);
	for (size_t size = 1; size < sizeof(bytes); size = next_size(size)) {
		assert_int_equal(sqlite3_step(table->rows), SQLITE_ROW);
		assert_int_equal(sqlite3_column_bytes(table->rows, 1), size);
		assert_memory_equal(sqlite3_column_blob(table->rows, 1), bytes, size);
	}
	end_table(table);
}

TEST(trees_around_a_full_parent)
{
	static const size_t leaf_counts[] = { 0, 1, 2, 255, 256, 257, 258, 259, 513, 514, 515 };
	static const uint8_t whole_leaf[3000];

	for (size_t i = 0; i < ARRAY_SIZE(leaf_counts); i++) {
		struct one_table *table = start_table();

		row_put_blob(&table->row, whole_leaf, sizeof(whole_leaf));
		for (size_t leaf = 0; leaf < leaf_counts[i]; leaf++)
			btree_append(table->tree, &table->row);
		read_back(table);
		for (size_t leaf = 0; leaf < leaf_counts[i]; leaf++)
			assert_int_equal(sqlite3_step(table->rows), SQLITE_ROW);
		end_table(table);
	}
}

TEST(rowids_must_rise)
{
	for (int64_t second = 6; second <= 7; second++) {
		struct one_table *table = start_table();

		row_put_integer(&table->row, 1);
		btree_append_at(table->tree, 7, &table->row);
		btree_append_at(table->tree, second, &table->row);
		expect_refusal(table, second == 6 ? "row 6 of t does not follow row 7"
						  : "row 7 of t does not follow row 7");
	}
}

TEST(rows_must_have_the_columns_of_their_table)
{
	struct one_table *table = start_table();

	btree_append(table->tree, &table->row);
	expect_refusal(table, "a row of 0 columns does not fit t, which has 1");
	table = start_table();
	row_put_integer(&table->row, 1);
	btree_append(table->tree, &table->row);
	row_put_null(&table->row);
	btree_append(table->tree, &table->row);
	expect_refusal(table, "a row of 2 columns does not fit t, which has 1");
}

TEST(only_rowid_tables_and_views_are_written)
{
	static const char *const cases[][4] = {
		{ "INDEX", "i", "ON t(value)", "index i" },
		{ "TRIGGER", "g", "AFTER INSERT ON t BEGIN SELECT 1; END", "trigger g" },
		{ "TABLE", "u", "(a PRIMARY KEY) WITHOUT ROWID", "table u" },
		{ "TABLE", "u", "(a UNIQUE)", "index sqlite_autoindex_u_1" },
		{ "TABLE", "u", "(a TEXT PRIMARY KEY)", "index sqlite_autoindex_u_1" },
		{ "TABLE", "u", "(a INTEGER PRIMARY KEY AUTOINCREMENT)", "table sqlite_sequence" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct one_table *table = start_table();
		struct error cause;

		table_file_declare(&table->tables, cases[i][0], cases[i][1], cases[i][2]);
		error_format(&cause,
			     "cannot write the %s, which is not a plain rowid table or a view",
			     cases[i][3]);
		expect_refusal(table, cause.message);
	}

	struct one_table *table = start_table();

	table_file_rows(&table->tables, "undeclared");
	expect_refusal(table, "no such table: undeclared");
}

/*
 * The pages below the start are a hole in the file. SQLite's integrity check would find them
 * unused, so the test reads every byte back, which fails if a row touches the lock page.
 */
static void cross_the_lock_page(uint32_t pages_before, size_t row_size)
{
	static uint8_t bytes[20000];
	uint8_t page[BTREE_PAGE_SIZE], blank[BTREE_PAGE_SIZE] = { 0 };
	struct one_table *table = start_table();
	struct page_file *pages = &table->tables.pages;
	struct error err;

	pages->pending.size = 0;
	pages->page_count = BTREE_LOCK_PAGE - 1 - pages_before;
	assert_true(lseek(pages->writer.fd, (off_t)pages->page_count * BTREE_PAGE_SIZE, SEEK_SET) >
		    0);
	for (int i = 1; i <= 8; i++) {
		memset(bytes, i, row_size);
		row_start(&table->row);
		row_put_blob(&table->row, bytes, row_size);
		btree_append(table->tree, &table->row);
	}
	assert_int_equal(table_file_finish(&table->tables, 1, 1, &err), 0);
	assert_int_equal(pread(table->file.fd, page, sizeof(page), 1 << 30), sizeof(page));
	assert_memory_equal(page, blank, sizeof(page));
	assert_int_equal(fd_vfs_open(table->file.fd, &table->db), SQLITE_OK);
	table->rows = sql_prepare(table->db, &err, "SELECT value FROM t");
	for (int i = 1; i <= 8; i++) {
		memset(bytes, i, row_size);
		assert_int_equal(sqlite3_step(table->rows), SQLITE_ROW);
		assert_int_equal(sqlite3_column_bytes(table->rows, 0), row_size);
		assert_memory_equal(sqlite3_column_blob(table->rows, 0), bytes, row_size);
	}
	end_table(table);
}

TEST(leaves_parents_and_overflow_chains_skip_the_lock_page)
{
	for (uint32_t pages_before = 0; pages_before < 10; pages_before++) {
		cross_the_lock_page(pages_before, 3000);
		cross_the_lock_page(pages_before, 20000);
	}
}

TEST(the_earliest_of_equal_maxima_is_kept)
{
	struct totals totals = { .selection = { 100, 1000, NULL } };
	const struct total_key key = { 1, NO_VALUE, 0, NO_VALUE };

	totals_add(&totals, &key, 500, 50, 40);
	totals_add(&totals, &key, 100, 50, 50);
	totals_add(&totals, &key, 990, 10, 10);
	totals_add(&totals, &key, 99, 80, 80);
	totals_add(&totals, &key, 1001, 80, 80);
	assert_int_equal(totals.rows.count, 1);

	const struct total wanted = { key, 3, 110, 100, 10, 50, 100, 100, 1000, 0, 1 };

	assert_memory_equal(totals.rows.items, &wanted, sizeof(wanted));
	totals_add(&totals, &key, 700, 5, NO_VALUE);
	assert_int_equal(totals.rows.items[0].self, NO_VALUE);
	totals_free(&totals);
}

/* Rowids have holes, and rows have every kind of value. The last few are not for a page's reader.
 */
static struct one_table *table_to_scan(int64_t count)
{
	static const char text[5000] = "some text";
	struct one_table *table = start_table();

	for (int64_t i = 1; i <= count; i++) {
		struct row *row = row_start(&table->row);

		if (i == count - 2)
			row_put_real(row, 2.5);
		else if (i == count - 4 || i % 7 == 0)
			row_put_sized_text(row, text,
					   i == count - 4 ? sizeof(text) : (size_t)i % 200);
		else
			row_put_integer(row, i % 11 ? (i % 2 ? i : -i) * (INT64_C(1) << i % 47)
						    : NO_VALUE);
		btree_append_at(table->tree, 3 * i, row);
	}
	read_back(table);
	return table;
}

/* Gives how many of the rows came from pages. */
static int64_t expect_as_in_sqlite(sqlite3 *db, struct row_scan *scan, int64_t first, int64_t last)
{
	struct error err;
	SCOPED_STATEMENT *rows =
		sql_prepare(db, &err, "SELECT * FROM t WHERE rowid BETWEEN %lld AND %lld",
			    (long long)first, (long long)last);
	int64_t count = 0;

	row_scan_seek(scan, first, last);
	while (sql_step(rows, &err) > 0) {
		struct print_value wanted;

		assert_int_equal(row_scan_next(scan, &err), 1);
		values_of_row(rows, 0, 1, &wanted);

		const struct print_value *value = row_scan_values(scan);

		assert_int_equal(value->is_present, wanted.is_present);
		assert_int_equal(!value->bytes, !wanted.bytes);
		if (wanted.bytes) {
			assert_int_equal(value->size, wanted.size);
			assert_memory_equal(value->bytes, wanted.bytes, wanted.size);
		} else {
			assert_int_equal(value->integer, wanted.integer);
		}
		count += scan->is_on_page;
	}
	assert_int_equal(row_scan_next(scan, &err), 0);
	return count;
}

TEST(a_scan_of_pages_gives_what_sqlite_gives)
{
	struct one_table *table = table_to_scan(60000);
	struct row_scan scan;
	struct error err;

	assert_int_equal(row_scan_table(&scan, table->db, "t", &err), 0);
	assert_int_equal(expect_as_in_sqlite(table->db, &scan, INT64_MIN, INT64_MAX), 60000 - 5);
	for (int64_t first = 170000; first > 0; first -= 9973)
		assert_int_equal(expect_as_in_sqlite(table->db, &scan, first, first + 2999), 1000);
	assert_int_equal(expect_as_in_sqlite(table->db, &scan, 3 * (60000 - 3), INT64_MAX), 1);
	assert_int_equal(expect_as_in_sqlite(table->db, &scan, 4, 5), 0);
	assert_int_equal(expect_as_in_sqlite(table->db, &scan, 200000, 300000), 0);
	row_scan_free(&scan);
	free_table(table);
}

/* A changed byte may change a value or a rowid, but the scan must end, and keep within its pages.
 */
TEST(a_scan_of_damaged_pages_ends)
{
	struct one_table *table = table_to_scan(400);
	size_t failures = 0;
	struct error err;

	sqlite3_finalize(table->rows);
	table->rows = NULL;
	sql_run(table->db, &err, "PRAGMA cell_size_check = ON");
	for (off_t at = BTREE_PAGE_SIZE; at < 2 * BTREE_PAGE_SIZE; at++) {
		uint8_t byte;
		struct row_scan scan;
		int status, count = 0;

		assert_int_equal(pread(table->file.fd, &byte, 1, at), 1);
		assert_int_equal(pwrite(table->file.fd, &(uint8_t){ byte ^ 0xcd }, 1, at), 1);
		sqlite3_db_release_memory(table->db);
		assert_int_equal(row_scan_table(&scan, table->db, "t", &err), 0);
		while ((status = row_scan_next(&scan, &err)) > 0)
			assert_true(++count <= 2 * 400);
		failures += status < 0;
		row_scan_free(&scan);
		assert_int_equal(pwrite(table->file.fd, &byte, 1, at), 1);
	}
	assert_true(failures > 0);
	free_table(table);
}

TEST(only_the_views_that_a_query_names_are_declared)
{
	struct needs needs = { .has_all_sql = true };

	needs_add_sql(&needs, "SELECT * FROM \"Wakeups\", temp.delays -- slices");
	assert_true(needs_view(&needs, schema_find_view("wakeups")));
	assert_true(needs_view(&needs, schema_find_view("waits")));
	assert_true(needs_view(&needs, schema_find_view("delays")));
	assert_false(needs_view(&needs, schema_find_view("slices")));
	assert_true(needs_table(&needs, "wait_facts"));
	needs_free(&needs);

	/* A table function must not fail in the probe, or a mere word would count as a need. */
	needs = (struct needs){ 0 };
	needs_add_sql(&needs, "CREATE TEMP TABLE t AS SELECT 'run_facts' FROM _sleep_sums('[]')");
	assert_true(needs_table(&needs, "_absence_facts"));
	assert_false(needs_table(&needs, "run_facts"));
	needs_free(&needs);
}

TEST(the_sources_of_switches_are_needed_only_for_their_wakers)
{
	const struct schema_table *switches = schema_find_table("switch_facts");
	struct needs needs = { 0 };

	needs_add_sql(&needs, "SELECT label, waker_task FROM slices");
	assert_false(needs_sources_of(&needs, switches));
	needs_add_sql(&needs, "SELECT waker_source FROM slices");
	assert_true(needs_sources_of(&needs, switches));
	needs_free(&needs);
}

TEST(a_query_needs_only_what_it_reads)
{
	struct needs needs = { 0 };

	needs_add_sql(&needs, "SELECT count(*) AS timeline FROM kwork");
	assert_true(needs_table(&needs, "run_facts"));
	assert_false(needs_table(&needs, "timeline_facts"));
	needs_add_sql(&needs, "SELECT * FROM ev_Tick, hcalls");
	assert_true(needs_table(&needs, "ev_tick"));
	assert_true(needs_table(&needs, "hcall_facts"));
	assert_false(needs_table(&needs, "switch_facts"));
	needs_free(&needs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_and_rowids_of_every_size),
		cmocka_unit_test(rows_of_integers_give_the_same_pages_either_way),
		cmocka_unit_test(rows_of_every_size_across_overflow_pages),
		cmocka_unit_test(trees_around_a_full_parent),
		cmocka_unit_test(rowids_must_rise),
		cmocka_unit_test(rows_must_have_the_columns_of_their_table),
		cmocka_unit_test(only_rowid_tables_and_views_are_written),
		cmocka_unit_test(leaves_parents_and_overflow_chains_skip_the_lock_page),
		cmocka_unit_test(the_earliest_of_equal_maxima_is_kept),
		cmocka_unit_test(a_scan_of_pages_gives_what_sqlite_gives),
		cmocka_unit_test(a_scan_of_damaged_pages_ends),
		cmocka_unit_test(only_the_views_that_a_query_names_are_declared),
		cmocka_unit_test(the_sources_of_switches_are_needed_only_for_their_wakers),
		cmocka_unit_test(a_query_needs_only_what_it_reads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
