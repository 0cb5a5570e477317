#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/containers/heap.h"
#include "base/containers/intern.h"
#include "base/cursor.h"
#include "base/files/codec.h"
#include "base/files/file.h"
#include "base/parse.h"
#include "cli/messages.h"
#include "tests/unit.h"

TEST(cursor_failure_is_sticky_and_says_where)
{
	struct cursor cur = cursor_over("\x01\x02\x03\x04\x05", 5, 100, !HOST_BIG_ENDIAN);
	struct error err;

	assert_int_equal(cursor_u16(&cur), 0x0102);
	assert_int_equal(cursor_check(&cur, "count", &err), 0);
	assert_int_equal(cursor_u32(&cur), 0);
	assert_int_equal(cursor_u8(&cur), 0);
	assert_true(cursor_slice(&cur, 0).failed);
	assert_int_equal(cursor_check(&cur, "count", &err), -1);
	assert_string_equal(err.message, "count: offset 102: needs 4 bytes, 3 left");
}

TEST(cursor_refuses_wrapping_sizes_and_unended_strings)
{
	struct cursor cur = cursor_over("ab\0cd", 5, 0, false), copy = cur;

	assert_null(cursor_array(&copy, UINT64_C(1) << 61, 8));
	assert_string_equal(cursor_string(&cur), "ab");
	assert_string_equal(cursor_string(&cur), "");
	assert_true(cur.failed);
}

TEST(a_limit_stays_final_under_prefixes)
{
	struct error err;

	error_format_final(&err, "past %d", 7);
	error_format_prefix(&err, "file");
	assert_string_equal(err.message, "file: past 7");
	assert_true(err.is_final);
	error_format(&err, "damage");
	assert_false(err.is_final);
}

TEST(integers_load_as_stored_in_both_orders)
{
	uint8_t bytes[9];

	for (size_t size = 1; size <= 8; size *= 2) {
		for (int swap = 0; swap < 2; swap++) {
			store_unsigned(bytes + 1, size, (uint64_t)-2, swap);
			assert_int_equal(load_signed(bytes + 1, size, swap), -2);
			assert_int_equal(bytes[swap != HOST_BIG_ENDIAN ? size : 1], 0xfe);
		}
	}
}

TEST(map_keeps_the_rest_after_removals)
{
	static char values[1000];
	struct map map = { 0 };

	for (uint64_t key = 0; key < sizeof(values); key++)
		map_put(&map, key << 12, &values[key]);
	for (uint64_t key = 0; key < sizeof(values); key += 3)
		assert_ptr_equal(map_remove(&map, key << 12), &values[key]);
	for (uint64_t key = 0; key < sizeof(values); key++)
		assert_ptr_equal(map_get(&map, key << 12), key % 3 ? &values[key] : NULL);
	assert_int_equal(map.count, 666);
	map_free(&map);
}

TEST(heap_orders_by_time_then_rank)
{
	merge_heap heap = { 0 };

	for (int64_t i = 0; i < 100; i++)
		heap_push(&heap, (struct heap_item){ .time = i * 37 % 100 / 4,
						     .rank = i * 37 % 100,
						     .source = NULL });
	for (int64_t rank = 0; heap.count; rank++, heap_pop(&heap))
		assert_int_equal(heap.items[0].rank, rank);
	free(heap.items);
}

TEST(intern_tells_strings_apart_by_all_their_bytes)
{
	struct intern_set set = { 0 };
	struct interned *first = intern(&set, "a\0b", 3);

	assert_int_equal(intern(&set, "a\0c", 3)->id, 2);
	assert_ptr_equal(intern(&set, "a\0b", 3), first);
	assert_null(intern_find(&set, "a", 1));
	intern_free(&set);
}

TEST(arena_gives_zeroed_aligned_memory_of_any_size)
{
	struct arena arena = { 0 };

	for (size_t size = 1; size < 1 << 20; size *= 3) {
		char *bytes = arena_alloc(&arena, size);

		assert_int_equal((uintptr_t)bytes % 8, 0);
		assert_int_equal(bytes[0] | bytes[size - 1], 0);
		memset(bytes, 1, size);
	}
	arena_free(&arena);
}

TEST(a_want_of_memory_ends_the_program_with_a_message)
{
	SCOPED(buffer_free) struct buffer said = { 0 };
	struct error err;
	int ends[2], status;

	assert_int_equal(pipe(ends), 0);
	if (fork() == 0) {
		dup2(ends[1], STDERR_FILENO);
		messages_start("test");
		buffer_reserve(&said, SIZE_MAX - 1);
		_exit(0);
	}
	close(ends[1]);
	assert_int_equal(read_all(ends[0], 100, &said, &err), 0);
	wait(&status);
	assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 1);
	assert_string_equal(buffer_text(&said), "test: error: out of memory\n");
}

TEST(codecs_insist_on_the_stated_size)
{
	for (enum compression kind = COMPRESSION_NONE; kind <= COMPRESSION_ZSTD; kind++) {
		struct codec codec = { .kind = kind };
		struct buffer packed = { 0 };
		struct error err;
		char plain[8];

		assert_int_equal(codec_pack(&codec, "kwork", 6, &packed, &err), 0);
		assert_int_equal(codec_unpack(&codec, packed.data, packed.size, plain, 6, &err), 0);
		assert_string_equal(plain, "kwork");
		assert_int_equal(codec_unpack(&codec, packed.data, packed.size, plain, 5, &err),
				 -1);
		assert_int_equal(codec_unpack(&codec, packed.data, packed.size, plain, 7, &err),
				 -1);
		buffer_free(&packed);
		codec_free(&codec);
	}
}

TEST(a_block_is_checked_before_it_is_allocated)
{
	struct file file = { .fd = -1, .size = UINT64_C(1) << 40 };
	struct buffer block = { 0 };
	struct error err;

	assert_int_equal(file_read_block(&file, 8, UINT64_MAX, &block, &err), -1);
	assert_false(err.is_final);
	assert_int_equal(file_read_block(&file, 8, LIMIT_SECTION_SIZE + 1, &block, &err), -1);
	assert_true(err.is_final);
	assert_null(block.data);
}

TEST(times_parse_exactly)
{
	int64_t ns;

	assert_true(parse_seconds("1410597.984841001", &ns));
	assert_int_equal(ns, 1410597984841001);
	assert_true(parse_duration("1.5ms", &ns));
	assert_int_equal(ns, 1500000);
	assert_false(parse_seconds("1.0000000001", &ns));
	assert_false(parse_seconds("99999999999999999999", &ns));
	assert_false(parse_seconds(".", &ns));
	assert_false(parse_duration("15", &ns));
}

TEST(cpu_lists_take_ranges)
{
	static struct cpu_list list;

	assert_true(parse_cpu_list("0,2-4,8191", &list));
	assert_true(cpu_list_has(&list, 3) && cpu_list_has(&list, 8191));
	assert_false(cpu_list_has(&list, 1) || cpu_list_has(&list, -1));
	assert_false(parse_cpu_list("4-2", &list));
	assert_false(parse_cpu_list("1,", &list));
	assert_false(parse_cpu_list("65536", &list));
}

TEST(min_and_max_evaluate_each_argument_once)
{
	int clock = 5;

	assert_int_equal(MIN(MAX(10 - clock++, 0), 100), 5);
	assert_int_equal(clock, 6);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cursor_failure_is_sticky_and_says_where),
		cmocka_unit_test(cursor_refuses_wrapping_sizes_and_unended_strings),
		cmocka_unit_test(a_limit_stays_final_under_prefixes),
		cmocka_unit_test(integers_load_as_stored_in_both_orders),
		cmocka_unit_test(map_keeps_the_rest_after_removals),
		cmocka_unit_test(heap_orders_by_time_then_rank),
		cmocka_unit_test(intern_tells_strings_apart_by_all_their_bytes),
		cmocka_unit_test(arena_gives_zeroed_aligned_memory_of_any_size),
		cmocka_unit_test(a_want_of_memory_ends_the_program_with_a_message),
		cmocka_unit_test(codecs_insist_on_the_stated_size),
		cmocka_unit_test(a_block_is_checked_before_it_is_allocated),
		cmocka_unit_test(times_parse_exactly),
		cmocka_unit_test(cpu_lists_take_ranges),
		cmocka_unit_test(min_and_max_evaluate_each_argument_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
