/* What the writer puts in a summary is what the reader gives back. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/summary/summary.h"
#include "formats/trace.h"
#include "tests/unit.h"

static const struct summary_interval intervals[] = { { 100, 200, 3, 4 }, { 200, 300, 0, 0 } };
static const struct summary_row sound_row = {
	.table = SUMMARY_RUNS,
	.cpu = 1,
	.class = "irq",
	.name = "eth0",
	.number = 24,
	.address = UINT64_C(0xffffffff81000000),
	.tid = 7,
	.pid = -1,
	.life = 2,
	.comm = "Web Content",
	.sums = { 1, 2, 30, NO_VALUE, 10, 20, 150, 110, 170, 5 },
};

static const struct summary_buckets sound_buckets = { { [0] = 7, [4] = 1, [63] = 2 } };

static struct error err;
static struct input input;
static struct trace *trace;

/* Opens a summary whose first interval has @row, and whose second has no rows. */
static void open_summary_of(const struct summary_row *row, enum compression compression)
{
	static const char *const events[] = { "irq:irq_handler_entry", "irq:irq_handler_exit" };
	const struct trace_abi abi = { HOST_BIG_ENDIAN, sizeof(long), 4096 };
	const struct summary_origin origin = {
		2, true, "host", "6.1", "arch", "1", events, 2, true
	};
	SCOPED(journal_writer_free) struct journal_writer journal = { .fd = memfd_create("", 0) };
	SCOPED(codec_free) struct codec codec = { .kind = compression };
	SCOPED(buffer_free) struct buffer rows = { 0 };
	static char path[32];

	assert_int_equal(summary_begin(&journal, &abi, &codec, &origin, &err), 0);
	summary_put_histogram(&rows, row, &sound_buckets);
	assert_int_equal(summary_add_histograms(&journal, &codec, &rows, &err), 0);
	rows.size = 0;
	summary_put_row(&rows, row);
	assert_int_equal(summary_add_interval(&journal, &codec, &intervals[0], &rows, &err), 0);
	rows.size = 0;
	assert_int_equal(summary_add_interval(&journal, &codec, &intervals[1], &rows, &err), 0);
	assert_int_equal(journal_add(&journal, JOURNAL_END, 0, NULL, 0, &err), 0);
	assert_int_equal(journal_flush(&journal, &err), 0);

	snprintf(path, sizeof(path), "/proc/self/fd/%d", journal.fd);
	assert_int_equal(input_open(&input, path, &err), 0);
	close(journal.fd);
	trace = trace_open(&input, &(struct trace_options){ .strict = true }, &err);
	assert_non_null(trace);
}

static void close_summary(void)
{
	trace_close(trace);
	input_close(&input);
}

static void expect_interval(const struct summary_interval *expected)
{
	struct summary_interval interval;

	assert_int_equal(summary_next_interval(trace, &interval, &err), 1);
	assert_memory_equal(&interval, expected, sizeof(interval));
}

TEST(the_origin_reads_back_and_events_are_refused)
{
	struct event event;

	open_summary_of(&sound_row, COMPRESSION_NONE);
	assert_true(trace_is_summary(trace));
	assert_true(summary_has_timeline(trace));
	assert_int_equal(trace->info.cpu_count, 2);
	assert_string_equal(trace->info.hostname, "host");
	assert_string_equal(trace->info.kernel, "6.1");
	assert_string_equal(trace->info.arch, "arch");
	assert_int_equal(trace->type_table.types.count, 2);
	assert_string_equal(trace->type_table.types.items[1]->full_name, "irq:irq_handler_exit");
	assert_int_equal(trace_next(trace, &event, &err), -1);
	assert_non_null(strstr(err.message, "record without -b"));
	close_summary();
}

TEST(intervals_and_rows_read_back_under_each_compression)
{
	for (enum compression kind = COMPRESSION_NONE; kind <= COMPRESSION_ZSTD; kind++) {
		struct summary_interval interval;
		struct summary_row row;

		open_summary_of(&sound_row, kind);
		expect_interval(&intervals[0]);
		assert_int_equal(summary_next_row(trace, &row, &err), 1);
		assert_int_equal(row.table, sound_row.table);
		assert_int_equal(row.cpu, sound_row.cpu);
		assert_string_equal(row.class, sound_row.class);
		assert_string_equal(row.name, sound_row.name);
		assert_int_equal(row.number, sound_row.number);
		assert_int_equal(row.address, sound_row.address);
		assert_int_equal(row.tid, sound_row.tid);
		assert_int_equal(row.pid, sound_row.pid);
		assert_int_equal(row.life, sound_row.life);
		assert_string_equal(row.comm, sound_row.comm);
		assert_memory_equal(&row.sums, &sound_row.sums, sizeof(row.sums));
		assert_int_equal(summary_next_row(trace, &row, &err), 0);
		expect_interval(&intervals[1]);
		assert_int_equal(summary_next_row(trace, &row, &err), 0);
		assert_int_equal(summary_next_interval(trace, &interval, &err), 0);
		close_summary();
	}
}

TEST(histograms_belong_to_the_interval_after_them)
{
	struct summary_buckets buckets;
	struct summary_row row;

	open_summary_of(&sound_row, COMPRESSION_ZSTD);
	assert_true(summary_has_histograms(trace));
	expect_interval(&intervals[0]);
	assert_int_equal(summary_next_histogram(trace, &row, &buckets, &err), 1);
	assert_memory_equal(&row.sums, &sound_row.sums, sizeof(row.sums));
	assert_memory_equal(&buckets, &sound_buckets, sizeof(buckets));
	assert_int_equal(summary_next_histogram(trace, &row, &buckets, &err), 0);
	expect_interval(&intervals[1]);
	assert_int_equal(summary_next_histogram(trace, &row, &buckets, &err), 0);
	close_summary();
}

TEST(a_negative_sum_is_refused)
{
	struct summary_row row = sound_row;

	row.sums.total = -5;
	open_summary_of(&row, COMPRESSION_NONE);
	expect_interval(&intervals[0]);
	assert_int_equal(summary_next_row(trace, &row, &err), -1);
	assert_non_null(strstr(err.message, "a row is out of range"));
	close_summary();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_origin_reads_back_and_events_are_refused),
		cmocka_unit_test(intervals_and_rows_read_back_under_each_compression),
		cmocka_unit_test(histograms_belong_to_the_interval_after_them),
		cmocka_unit_test(a_negative_sum_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
