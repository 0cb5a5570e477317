#include <stdlib.h>

#include "event/print/format.h"
#include "event/print/message.h"
#include "formats/reader.h"
#include "formats/text/head.h"
#include "formats/text/spool.h"
#include "formats/tracedat/read_clock.h"
#include "formats/tracedat/ring.h"
#include "tests/unit.h"

#define PAGE_SIZE 128

static const struct ring_layout layout = { PAGE_SIZE, 8, HOST_BIG_ENDIAN };

/* A little-endian page that starts at time 1000. */
static void start_page(struct ring_walker *walker, const uint32_t *words, size_t count,
		       uint64_t commit)
{
	static uint8_t page[PAGE_SIZE];

	memset(page, 0, sizeof(page));
	store_unsigned(page, 8, 1000, layout.swap);
	store_unsigned(page + 8, 8, commit, layout.swap);
	for (size_t i = 0; i < count; i++)
		store_unsigned(page + 16 + 4 * i, 4, words[i], layout.swap);
	ring_start(walker, page, sizeof(page));
}

static void expect_event(struct ring_walker *walker, uint64_t time, uint32_t size)
{
	struct ring_event event = { 0 };
	int64_t lost;

	assert_int_equal(ring_next(walker, &layout, &event, &lost), RING_STEP_EVENT);
	assert_int_equal(event.time, time);
	assert_int_equal(event.size, size);
}

TEST(ring_follows_every_kind_of_record)
{
	const uint32_t words[] = {
		5 << 5 | 1,
		0, /* short data */
		7 << 5 | RING_TIME_EXTEND,
		2, /* adds 2 << 27 | 7 */
		1 << 5 | RING_LONG_DATA,
		8,
		0, /* 4 bytes of data */
		3 << 5 | RING_PADDING,
		8,
		0, /* a discarded event */
		0 << 5 | 1,
		0, /* short data */
		9 << 5 | RING_TIME_STAMP,
		4, /* sets 4 << 27 | 9 */
		1 << 5 | 1,
		0, /* short data */
		0 << 5 | RING_PADDING,
		1, /* the rest is empty */
	};
	struct ring_walker walker;
	struct ring_event event;
	int64_t lost;

	start_page(&walker, words, ARRAY_SIZE(words), sizeof(words));
	expect_event(&walker, 1005, 4);
	expect_event(&walker, 1013 + (2 << 27), 4);
	expect_event(&walker, 1016 + (2 << 27), 4);
	expect_event(&walker, 10 + (4 << 27), 4);
	assert_int_equal(ring_next(&walker, &layout, &event, &lost), RING_STEP_END);
}

TEST(ring_gives_up_a_page_whose_lengths_lie)
{
	const uint32_t pages[][3] = {
		{ 1, 0, PAGE_SIZE },			    /* the commit word is too large */
		{ 1 << 5 | RING_PADDING, (uint32_t)-4, 8 }, /* padding that steps back */
		{ RING_LONG_DATA, 1000000, 8 },
		{ RING_LAST_SHORT_DATA, 0, 8 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pages); i++) {
		struct ring_walker walker;
		struct ring_event event;
		int64_t lost;

		start_page(&walker, pages[i], 2, pages[i][2]);
		assert_int_equal(ring_next(&walker, &layout, &event, &lost), RING_STEP_DAMAGE);
		assert_int_equal(ring_next(&walker, &layout, &event, &lost), RING_STEP_END);
	}
}

TEST(cycles_convert_without_overflow)
{
	struct time_correction correction = { .multiplier = 3U << 29, .shift = 31, .offset = -5 };

	assert_int_equal(time_correction_apply(&correction, 0, UINT64_C(4000000000000000)),
			 UINT64_C(2999999999999995));
	assert_int_equal(clock_tick_ns("x86-tsc", &correction), 1);
	assert_int_equal(clock_tick_ns("x86-tsc", &(struct time_correction){ 0 }), 0);
}

TEST(a_guest_clock_shifts_between_samples)
{
	/* Peer, flags, CPUs; then one CPU's count, times, offsets and scales. */
	const uint64_t words[] = { 0, 1, 1, 2, 1000, 2000, 100, 300, 1, 1 };
	struct time_correction correction = { 0 };
	struct buffer option = { 0 };
	struct error err;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		buffer_put_unsigned(&option, i >= 1 && i <= 3 ? 4 : 8, words[i]);

	struct cursor cur = cursor_over(option.data, option.size, 0, false);

	assert_int_equal(time_correction_read(&correction, TRACEDAT_OPTION_TIME_SHIFT, &cur, &err),
			 0);
	assert_int_equal(time_correction_apply(&correction, 0, 1500), 1700);
	assert_int_equal(time_correction_apply(&correction, 1, 1500), 1500);
	correction.interpolate = false;
	assert_int_equal(time_correction_apply(&correction, 0, 1500), 1600);
	time_correction_free(&correction);
	buffer_free(&option);
}

static const struct event_type *parse_format(struct type_table *type_table, const char *text)
{
	struct error err;

	type_table->long_size = 8;
	assert_int_equal(type_table_add_format(type_table, "ftrace", text, strlen(text), &err), 0);

	const struct event_type *type = type_table_tracepoint(type_table, 1, &err);

	assert_non_null(type);
	return type;
}

TEST(formats_that_break_libtraceevent_keep_their_sound_fields)
{
	struct type_table type_table = { 0 };
	const struct event_type *type = parse_format(
		&type_table, "name: e\nID: 1\nformat:\n"
			     "\tfield:u8 mac[\xff];\toffset:0;\tsize:6;\tsigned:0;\n"
			     "\tfield:const VIF_PR_FMT * at;\toffset:8;\tsize:8;\tsigned:0;\n"
			     "\tfield:int far;\toffset:4294967295;\tsize:4;\tsigned:1;\n"
			     "\tfield:char name[2 * (N + 1)];\toffset:16;\tsize:4;\n"
			     "\tfield:int old;\toffset:20;\tsize:4;\n"
			     "\nprint fmt: \"%d\", 1 / 0, ((((");

	assert_int_equal(type->field_count, 4);
	assert_non_null(event_type_field(type, "mac", FIELD_BYTES));
	assert_true(event_type_field(type, "at", FIELD_INTEGER)->is_pointer);
	assert_non_null(event_type_field(type, "name", FIELD_TEXT));
	assert_true(event_type_field(type, "old", FIELD_INTEGER)->is_signed);
	type_table_free(&type_table);
}

TEST(dynamic_fields_stay_inside_the_payload)
{
	struct field field = { .kind = FIELD_TEXT, .place = FIELD_REL_LOC, .size = 4 };
	uint8_t payload[8] = "....abcd";
	struct event event = { .payload = payload, .payload_size = sizeof(payload) };
	size_t size;

	store_unsigned(payload, 4, 3 << 16 | 1, false);
	assert_memory_equal(field_bytes(&field, &event, &size), "bcd", 3);
	assert_int_equal(size, 3);
	store_unsigned(payload, 4, 4 << 16 | 1, false);
	assert_null(field_bytes(&field, &event, &size));
}

static const char *no_symbol(void *context, uint64_t address, uint64_t *offset)
{
	(void)context;
	*offset = address;
	return NULL;
}

static const char *string_at_9(void *context, uint64_t address)
{
	return address == 9 ? context : NULL;
}

/* @arguments are big-endian. */
static void expect_message(const char *format, const char *arguments, size_t size,
			   const char *wanted)
{
	const struct print_kernel kernel = { 8, !HOST_BIG_ENDIAN, no_symbol, string_at_9,
					     (void *)format };
	SCOPED(type_table_free) struct type_table type_table = { .swap = kernel.swap };
	SCOPED(buffer_free) struct buffer text = { 0 };
	uint8_t payload[64] = { [7] = 9 };
	struct event event = { .payload = payload, .payload_size = 8 + size };

	event.type = parse_format(&type_table,
				  "name: bprint\nID: 1\nformat:\n"
				  "\tfield:const char * fmt;\toffset:0;\tsize:8;\tsigned:0;\n"
				  "\tfield:u32 buf;\toffset:8;\tsize:0;\tsigned:0;\n");
	memcpy(payload + 8, arguments, size);
	message_make(&event, &kernel, &text);
	assert_string_equal(
		field_bytes(event_type_field(event.type, "buf", FIELD_TEXT), &event, &size),
		wanted);
}

TEST(trace_printk_unpacks_its_arguments)
{
	expect_message("%s=%-4d|%#lx 100%%\n", "ab\0.\xff\xff\xff\xfe\0\0\0\1\0\0\0\0", 16,
		       "ab=-2  |0x100000000 100%");
	expect_message("%c%hhu %hd %*d", "x\x07\xff\xff\0\0\0\3\0\0\0\5", 12, "x7 -1   5");
	expect_message("%pI4 %ps", "10.0.0.1\0...\0\0\0\0\0\0\1\0", 20, "10.0.0.1 0x100");
}

TEST(trace_printk_shows_what_it_cannot_unpack)
{
	expect_message("%d %d %s", "\0\0\0\1", 4, "1 %d %s");
	expect_message("%n %d", "\0\0\0\1", 4, "%n %d");
	expect_message(NULL, "", 0, "0x9");
}

TEST(heads_are_read_whatever_the_task_is_called)
{
	static const struct {
		const char *line, *comm;
		int32_t tid, pid, cpu;
		int flags;
		int64_t time;
	} cases[] = {
		{ "a-1 [002]-55 [003] d.h1. 1.5: e: x", "a-1 [002]", 55, -1, 3, 9, 1500000000 },
		{ "a-1 [0] 1.0: b-55 [003] 2.0: e: x", "a-1 [0] 1.0: b", 55, -1, 3, -1,
		  2000000000 },
		{ "a (b)-55 (   50) [003] d..H1.2 0.000000007: e: x", "a (b)", 55, 50, 3, 25, 7 },
		{ "a-55 (-------) [003] .....11. 7: e: x", "a", 55, -1, 3, 0, 7 },
		{ "a b-55   13dNs1. 45us+: e: x", "a b", 55, -1, 13, 21, 45000 },
		{ "inst:                a-55 [003] 0.1: e: x", "a", 55, -1, 3, -1, 100000000 },
		{ "a-1 7 50/55 [003] 0.1: e: x", "a-1 7", 55, 50, 3, -1, 100000000 },
		{ ":-1 -1 [003] 0.1: e: x", ":-1", -1, -1, 3, -1, 100000000 },
		{ "dd 55 0.1: e: x", "dd", 55, -1, -1, -1, 100000000 },
	};
	struct line_head head;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(head_parse(cases[i].line, &head));
		assert_true(substring_is(head.comm, cases[i].comm));
		assert_int_equal(head.tid, cases[i].tid);
		assert_int_equal(head.pid, cases[i].pid);
		assert_int_equal(head.cpu, cases[i].cpu);
		assert_int_equal(head.flags, cases[i].flags);
		assert_int_equal(head.time, cases[i].time);
		assert_string_equal(head.body, "e: x");
	}
	assert_false(head_parse("root@box-1:/sys/kernel/tracing# head -n 20: trace", &head));
}

TEST(spool_sorts_stably_through_its_file)
{
	const uint64_t count = 100000;
	struct error fault = { 0 };
	struct spool spool = { .fault = &fault, .file.fd = -1 };
	const void *next;
	struct numbered {
		struct spool_header header;
		uint64_t number;
	};

	for (uint64_t i = 0; i < count; i++) {
		struct numbered record = { { (int64_t)(i % 1000), sizeof(record), false },
					   i ? i : 77 };

		buffer_put(spool_add(&spool, &record.header), &record, sizeof(record));
	}
	assert_true(spool.file.size > 0);
	spool_patch(&spool, offsetof(struct numbered, number), 0);
	assert_int_equal(spool_finish(&spool), 0);
	for (uint64_t i = 0; i < count; i++) {
		assert_int_equal(spool_next(&spool, &next, &fault), 1);

		const struct numbered *other = spool_look_up(&spool, i * sizeof(*other), &fault);

		assert_int_equal(other->number, i);
		assert_int_equal(((const struct numbered *)next)->number, i % 100 * 1000 + i / 100);
	}
	assert_int_equal(spool_next(&spool, &next, &fault), 0);
	spool_free(&spool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ring_follows_every_kind_of_record),
		cmocka_unit_test(ring_gives_up_a_page_whose_lengths_lie),
		cmocka_unit_test(cycles_convert_without_overflow),
		cmocka_unit_test(a_guest_clock_shifts_between_samples),
		cmocka_unit_test(formats_that_break_libtraceevent_keep_their_sound_fields),
		cmocka_unit_test(dynamic_fields_stay_inside_the_payload),
		cmocka_unit_test(trace_printk_unpacks_its_arguments),
		cmocka_unit_test(trace_printk_shows_what_it_cannot_unpack),
		cmocka_unit_test(heads_are_read_whatever_the_task_is_called),
		cmocka_unit_test(spool_sorts_stably_through_its_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
