/* The reader of perf's mapped buffer, with this file in the kernel's place. */
#include <stdlib.h>
#include <string.h>

#include "base/containers/buffer.h"
#include "record/perf/ring.h"
#include "tests/unit.h"

#define RING_SIZE 256
#define RECORD_WORDS 6
#define RECORD_SIZE ((size_t)RECORD_WORDS * 8)

struct fake_kernel {
	struct perf_event_mmap_page control;
	uint64_t words[RING_SIZE / 8];
	struct record_ring ring;
};

static void start_at(struct fake_kernel *kernel, uint64_t position)
{
	*kernel = (struct fake_kernel){ .control.data_head = position };
	kernel->ring = (struct record_ring){ .control = &kernel->control,
					     .data = (const uint8_t *)kernel->words,
					     .size = RING_SIZE,
					     .time_offset = 32,
					     .tail = position };
}

/* A sample has its time in word 4, and a loss its count in word 2. */
static void emit(struct fake_kernel *kernel, uint32_t type, uint64_t number)
{
	struct perf_event_header header = { .type = type, .size = RECORD_SIZE };
	uint64_t record[RECORD_WORDS] = { 0 };

	memcpy(record, &header, sizeof(header));
	record[type == PERF_RECORD_SAMPLE ? 4 : 2] = number;
	for (size_t i = 0; i < RECORD_WORDS; i++)
		kernel->words[(kernel->control.data_head / 8 + i) % (RING_SIZE / 8)] = record[i];
	kernel->control.data_head += RECORD_SIZE;
}

static uint64_t word_of(const struct buffer *out, size_t record, size_t word)
{
	uint64_t value;

	memcpy(&value, out->data + record * RECORD_SIZE + word * 8, sizeof(value));
	return value;
}

static size_t take(struct fake_kernel *kernel, size_t size, const struct time_window *window,
		   struct buffer *out)
{
	SCOPED(scoped_free) ring_parts parts = { 0 };
	uint64_t released = kernel->control.data_tail;
	size_t taken = ring_take(&kernel->ring, size, window, &parts);

	assert_int_equal(kernel->control.data_tail, released);
	buffer_reserve(out, taken);
	for (size_t i = 0; i < parts.count; i++)
		buffer_put(out, parts.items[i].iov_base, parts.items[i].iov_len);
	ring_release(&kernel->ring);
	return taken;
}

TEST(records_come_out_whole_wherever_the_buffer_wraps)
{
	const struct time_window window = { 20, 30 };

	for (uint64_t start = 0; start < RING_SIZE; start += 8) {
		struct fake_kernel kernel;
		struct buffer out = { 0 };

		start_at(&kernel, start);
		emit(&kernel, PERF_RECORD_SAMPLE, 19);
		emit(&kernel, PERF_RECORD_SAMPLE, 20);
		emit(&kernel, PERF_RECORD_LOST, 7);
		emit(&kernel, PERF_RECORD_SAMPLE, 31);
		emit(&kernel, PERF_RECORD_SAMPLE, 30);
		assert_int_equal(take(&kernel, RECORD_SIZE + 1, &window, &out), 2 * RECORD_SIZE);
		take(&kernel, ring_waiting(&kernel.ring), &window, &out);

		assert_int_equal(out.size, 3 * RECORD_SIZE);
		assert_int_equal(word_of(&out, 0, 4), 20);
		assert_int_equal(word_of(&out, 1, 2), 7);
		assert_int_equal(word_of(&out, 2, 4), 30);
		assert_int_equal(kernel.ring.samples, 2);
		assert_int_equal(kernel.ring.lost, 7);
		assert_int_equal(kernel.control.data_tail, kernel.control.data_head);
		buffer_free(&out);
	}
}

TEST(discarding_counts_what_it_drops)
{
	const struct time_window window = { 2, UINT64_MAX };
	struct fake_kernel kernel;

	start_at(&kernel, RING_SIZE - 16);
	emit(&kernel, PERF_RECORD_SAMPLE, 1);
	emit(&kernel, PERF_RECORD_SAMPLE, 2);
	emit(&kernel, PERF_RECORD_LOST, 10);
	emit(&kernel, PERF_RECORD_COMM, 0);
	emit(&kernel, PERF_RECORD_SAMPLE, 5);
	ring_discard(&kernel.ring, 2 * RECORD_SIZE - 1, &window);
	assert_int_equal(ring_waiting(&kernel.ring), RECORD_SIZE);
	assert_int_equal(ring_first_time(&kernel.ring, 0), 5);
	assert_int_equal(kernel.ring.discarded, 1);
	assert_int_equal(kernel.ring.lost, 10);
	assert_int_equal(kernel.ring.unmarked, 11);
}

TEST(a_head_that_steps_back_gives_no_record_twice)
{
	const struct time_window window = { 0, UINT64_MAX };
	struct fake_kernel kernel;
	struct buffer out = { 0 };

	start_at(&kernel, 0);
	emit(&kernel, PERF_RECORD_SAMPLE, 1);
	emit(&kernel, PERF_RECORD_SAMPLE, 2);
	take(&kernel, ring_waiting(&kernel.ring), &window, &out);
	kernel.control.data_head -= RECORD_SIZE;
	assert_int_equal(ring_waiting(&kernel.ring), 0);
	kernel.control.data_head += RECORD_SIZE;
	emit(&kernel, PERF_RECORD_SAMPLE, 3);
	take(&kernel, ring_waiting(&kernel.ring), &window, &out);

	assert_int_equal(out.size, 3 * RECORD_SIZE);
	assert_int_equal(word_of(&out, 2, 4), 3);
	buffer_free(&out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_come_out_whole_wherever_the_buffer_wraps),
		cmocka_unit_test(discarding_counts_what_it_drops),
		cmocka_unit_test(a_head_that_steps_back_gives_no_record_twice),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
