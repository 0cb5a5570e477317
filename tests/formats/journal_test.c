/* A journal of either content, for any machine, reads back up to its last sound checkpoint. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/journal/write.h"
#include "formats/perf/write_header.h"
#include "formats/perf/write_record.h"
#include "formats/trace.h"
#include "formats/tracedat/write.h"
#include "formats/tracedat/write_page.h"
#include "tests/unit.h"

#define ROUNDS 2
#define CPUS 2
#define TID 7
#define TGID 5

struct built_journal {
	struct journal_header header;
	struct journal_writer writer;
	size_t round_ends[ROUNDS];
};

static struct error err;

static void add(struct built_journal *journal, enum journal_record_type type, uint32_t key,
		struct buffer *body)
{
	assert_int_equal(journal_add_buffer(&journal->writer, type, key, body, &err), 0);
	buffer_free(body);
}

static void add_block(struct built_journal *journal, enum journal_record_type type, uint32_t key,
		      struct buffer *plain)
{
	struct codec codec = { .kind = journal->header.compression };
	struct buffer block = abi_buffer(&journal->header.abi);

	assert_int_equal(tracedat_pack_block(&codec, plain->data, plain->size, &block, &err), 0);
	add(journal, type, key, &block);
	buffer_free(plain);
	codec_free(&codec);
}

static void add_task(struct built_journal *journal, const char *comm)
{
	struct buffer body = abi_buffer(&journal->header.abi);

	buffer_put_unsigned(&body, 4, TID);
	buffer_put_unsigned(&body, 4, TGID);
	buffer_put_text(&body, comm);
	buffer_put_repeated(&body, 0, JOURNAL_COMM_SIZE - strlen(comm));
	add(journal, JOURNAL_FTRACE_TASKS, 0, &body);
}

static void add_uname(struct built_journal *journal, const char *hostname)
{
	struct buffer body = { 0 };

	buffer_printf(&body, "Linux %s 6.1 x86_64", hostname);
	add(journal, JOURNAL_FTRACE_OPTION, JOURNAL_OPTION_KEY(TRACEDAT_OPTION_UNAME, 0), &body);
}

static void add_ftrace_metadata(struct built_journal *journal)
{
	struct tracing_metadata meta = { .abi = journal->header.abi };
	struct buffer text = { 0 }, section = abi_buffer(&meta.abi);

	buffer_put(&text, "mono", sizeof("mono"));
	add(journal, JOURNAL_FTRACE_CLOCK, CPUS, &text);
	text = (struct buffer){ 0 };
	buffer_printf(&text, "name: tick\nID: 1\nformat:\n%s\nprint fmt: \"\"\n",
		      tracing_common_fields);
	tracing_add_format(&meta, "test", text.data, text.size);
	tracing_put_section(&section, &meta, TRACEDAT_OPTION_EVENT_FORMATS);
	add_block(journal, JOURNAL_FTRACE_SECTION, TRACEDAT_OPTION_EVENT_FORMATS, &section);
	add_uname(journal, "replaced");
	add_uname(journal, "target");
	add_task(journal, "before");
	add_task(journal, "after");
	buffer_free(&text);
	tracing_metadata_free(&meta);
}

static void add_ftrace_event(struct built_journal *journal, uint32_t cpu, uint64_t time)
{
	const struct trace_abi *abi = &journal->header.abi;
	struct page_builder builder = { .abi = *abi, .pages = abi_buffer(abi) };
	uint8_t payload[8] = { 0 };

	store_unsigned(payload, 2, 1, builder.pages.swap);
	store_unsigned(payload + 4, 4, TID, builder.pages.swap);
	assert_int_equal(page_builder_add(&builder, time, payload, sizeof(payload), &err), 0);
	page_builder_close(&builder);
	add_block(journal, JOURNAL_FTRACE_PAGES, cpu, &builder.pages);
}

static const struct perf_event_attr clock_attr = {
	.type = PERF_TYPE_SOFTWARE,
	.sample_period = 1,
	.sample_type = PERF_WRITTEN_SAMPLE_TYPE,
	.sample_id_all = true,
};

static void add_perf_metadata(struct built_journal *journal)
{
	struct perf_header header = { .abi = journal->header.abi };
	struct buffer body = abi_buffer(&header.abi), hostname = body;

	perf_header_add_event(&header, &clock_attr, "", NULL, 0);
	buffer_put(&body, header.events.items[0].attr, PERF_WRITTEN_ATTR_SIZE);
	buffer_put(&body, "tick", sizeof("tick"));
	buffer_put_unsigned(&body, 8, 1);
	add(journal, JOURNAL_PERF_EVENT, 0, &body);
	perf_put_string(&hostname, "target");
	add(journal, JOURNAL_PERF_FEATURE, PERF_FEATURE_HOSTNAME, &hostname);
	perf_header_free(&header);
}

static void add_perf_event(struct built_journal *journal, uint32_t cpu, uint64_t time)
{
	struct perf_written_sample sample = { .origin = { 1, time, TGID, TID, cpu } };
	struct buffer body = abi_buffer(&journal->header.abi);

	assert_int_equal(perf_put_sample(&body, &clock_attr, &sample, &err), 0);
	add(journal, JOURNAL_PERF_RECORDS, 0, &body);
}

/* Event number N is on CPU N % CPUS, at time N + 1. */
static void build(struct built_journal *journal, const struct journal_header *header)
{
	bool is_perf = header->content == JOURNAL_OF_PERF;
	const uint32_t from_the_future = 999;

	*journal = (struct built_journal){ .header = *header, .writer.fd = -1 };
	journal_begin(&journal->writer, header);
	(is_perf ? add_perf_metadata : add_ftrace_metadata)(journal);
	add(journal, from_the_future, 0, &(struct buffer){ 0 });
	for (uint32_t round = 0; round < ROUNDS; round++) {
		for (uint32_t cpu = 0; cpu < CPUS; cpu++)
			(is_perf ? add_perf_event : add_ftrace_event)(journal, cpu,
								      round * CPUS + cpu + 1);
		add(journal, JOURNAL_CHECKPOINT, 0, &(struct buffer){ 0 });
		journal->round_ends[round] = journal->writer.pending.size;
	}
	add(journal, JOURNAL_END, 0, &(struct buffer){ 0 });
}

static int count_events(struct trace *trace)
{
	const struct saved_task *task = map_get(&trace->saved_tasks, TID);
	struct event event;
	int count = 0;

	for (; trace_next(trace, &event, &err) > 0; count++) {
		assert_int_equal(event.kind, EVENT_SAMPLE);
		assert_string_equal(event.type->name, "tick");
		assert_int_equal(event.time, count + 1);
		assert_int_equal(event.cpu, count % CPUS);
		assert_int_equal(event.tid, TID);
		assert_string_equal(trace->info.hostname, "target");
		if (task) {
			assert_string_equal(task->comm, "after");
			assert_int_equal(task->pid, TGID);
		}
	}
	return count;
}

/* The number of events in the first @size bytes, or -1 if they are refused. */
static int read_back(const struct built_journal *journal, size_t size, bool *warned)
{
	int fd = memfd_create("journal", 0), count = -1;
	struct input input;
	char path[32];

	assert_int_equal(write_all(fd, journal->writer.pending.data, size, &err), 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	*warned = false;
	if (input_open(&input, path, &err) == 0) {
		struct trace *trace = trace_open(&input, &(struct trace_options){ 0 }, &err);

		if (trace) {
			count = count_events(trace);
			*warned = trace->warnings.count > 0;
		}
		trace_close(trace);
		input_close(&input);
	}
	close(fd);
	return count;
}

static void expect_salvage(const struct built_journal *journal, size_t size, size_t sound_size)
{
	bool warned;
	int count = read_back(journal, size, &warned), rounds = 0;

	while (rounds < ROUNDS && journal->round_ends[rounds] <= sound_size)
		rounds++;
	assert_true(warned || count < 0);
	if (rounds)
		assert_int_equal(count, rounds * CPUS);
	else
		assert_true(count <= CPUS);
}

static const struct journal_header headers[] = {
	{ JOURNAL_OF_FTRACE, { false, 8, 4096 }, COMPRESSION_ZSTD },
	{ JOURNAL_OF_PERF, { false, 8, 4096 }, COMPRESSION_NONE },
	{ JOURNAL_OF_FTRACE, { true, 4, 65536 }, COMPRESSION_ZLIB },
	{ JOURNAL_OF_FTRACE, { true, 8, 4096 }, COMPRESSION_NONE },
	{ JOURNAL_OF_PERF, { true, 4, 4096 }, COMPRESSION_NONE },
};

TEST(a_finished_journal_reads_whole_and_without_warning)
{
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		struct built_journal journal;
		bool warned;

		build(&journal, &headers[i]);
		assert_int_equal(read_back(&journal, journal.writer.pending.size, &warned),
				 ROUNDS * CPUS);
		assert_false(warned);
		journal_writer_free(&journal.writer);
	}
}

TEST(a_cut_or_a_changed_byte_loses_only_what_follows_the_last_checkpoint)
{
	for (size_t i = 0; i < 2; i++) {
		struct built_journal journal;
		struct buffer *bytes = &journal.writer.pending;

		build(&journal, &headers[i]);
		for (size_t at = 1; at < bytes->size; at++) {
			expect_salvage(&journal, at, at);
			bytes->data[at] ^= 0x10;
			expect_salvage(&journal, bytes->size, at);
			bytes->data[at] ^= 0x10;
		}
		journal_writer_free(&journal.writer);
	}
}

static void expect_statement(const struct trace *trace)
{
	const struct stated_gap *gap = trace->stated_gaps.items;

	assert_int_equal(trace->info.cover.tasks, TASKS_SOME);
	assert_int_equal(trace->info.cover.cpus->highest, 1);
	assert_int_equal(trace->stated_gaps.count, 1);
	assert_int_equal(gap->cpu, 1);
	assert_int_equal(gap->start, 10);
	assert_int_equal(gap->gap.end, 20);
	assert_int_equal(gap->gap.cause, GAP_OFFLINE);
}

TEST(the_pieces_of_a_statement_reach_the_standard_file)
{
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		struct cpu_list cpus = { .bits = { 3 }, .highest = 1 };
		struct stated_cover cover = { .cpus = &cpus, .tasks = TASKS_SOME };
		struct built_journal journal;
		struct journal_writer *writer = &journal.writer;
		struct input input;
		char path[32];

		build(&journal, &headers[i]);
		writer->pending.size = journal.round_ends[ROUNDS - 1];
		writer->fd = memfd_create("journal", 0);
		assert_int_equal(journal_add_cover(writer, &cover, &err), 0);
		assert_int_equal(journal_add_offline(writer, 1, 10, true, &err), 0);
		assert_int_equal(journal_add_offline(writer, 1, 20, false, &err), 0);
		assert_int_equal(journal_add(writer, JOURNAL_END, 0, NULL, 0, &err), 0);
		assert_int_equal(journal_flush(writer, &err), 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", writer->fd);
		assert_int_equal(input_open(&input, path, &err), 0);

		struct trace *trace = trace_open(&input, &(struct trace_options){ 0 }, &err);

		assert_non_null(trace);
		expect_statement(trace);
		trace_close(trace);
		input_close(&input);
		close(writer->fd);
		journal_writer_free(writer);
	}
}

TEST(a_record_for_a_part_that_the_file_cannot_have_is_refused)
{
	static const struct {
		size_t header;
		enum journal_record_type type;
		const char *message;
	} cases[] = {
		{ 0, JOURNAL_FTRACE_SECTION, "trace.dat has no section 70000" },
		{ 0, JOURNAL_FTRACE_PAGES, "CPU 70000 is past the limit" },
		{ 1, JOURNAL_PERF_FEATURE, "perf.data has no feature 70000" },
		{ 1, JOURNAL_PERF_IDS, "there is no event 70000" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct built_journal journal;
		bool warned;

		build(&journal, &headers[cases[i].header]);
		journal.writer.pending.size = journal.round_ends[ROUNDS - 1];
		add(&journal, cases[i].type, 70000, &(struct buffer){ 0 });
		add(&journal, JOURNAL_END, 0, &(struct buffer){ 0 });
		assert_int_equal(read_back(&journal, journal.writer.pending.size, &warned), -1);
		assert_non_null(strstr(err.message, cases[i].message));
		journal_writer_free(&journal.writer);
	}
}

TEST(a_later_version_is_refused_by_number)
{
	struct built_journal journal;
	bool warned;

	build(&journal, &headers[0]);
	journal.writer.pending.data[JOURNAL_MAGIC_SIZE] = 2;
	assert_int_equal(read_back(&journal, journal.writer.pending.size, &warned), -1);
	assert_non_null(strstr(err.message, "version 2, but this kwork reads only 1"));
	journal_writer_free(&journal.writer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_finished_journal_reads_whole_and_without_warning),
		cmocka_unit_test(
			a_cut_or_a_changed_byte_loses_only_what_follows_the_last_checkpoint),
		cmocka_unit_test(the_pieces_of_a_statement_reach_the_standard_file),
		cmocka_unit_test(a_record_for_a_part_that_the_file_cannot_have_is_refused),
		cmocka_unit_test(a_later_version_is_refused_by_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
