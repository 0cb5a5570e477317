/* How markers, which come in pages of their own, are merged into one CPU's pages of events. */
#include <stdlib.h>

#include "formats/tracedat/write_page.h"
#include "record/ftrace/merge.h"
#include "tests/unit.h"

#define MARKER 'm'

static const struct trace_abi abi = { .big_endian = HOST_BIG_ENDIAN,
				      .long_size = 8,
				      .page_size = 4096 };
static const struct ring_layout layout = { 4096, 8, false };

/* In a script, each word is a letter and a time. The letter is the event's type, and L is a loss.
 */
static struct buffer pages_of(const char *script)
{
	struct page_builder builder = { .abi = abi, .pages = abi_buffer(&abi) };
	struct error err;

	for (char *end; *script; script = end + (*end == ' ')) {
		const uint16_t payload[4] = { (uint16_t)*script };
		uint64_t time = strtoull(script + 1, &end, 10);

		if (*script == 'L')
			page_builder_add_loss(&builder, time, 1);
		else
			assert_int_equal(
				page_builder_add(&builder, time, payload, sizeof(payload), &err),
				0);
	}
	page_builder_close(&builder);
	return builder.pages;
}

static struct marker_queue queue_of(const char *script)
{
	SCOPED(buffer_free) struct buffer pages = pages_of(script);
	struct marker_queue queue = { 0 };

	for (size_t at = 0; at < pages.size; at += layout.page_size)
		marker_queue_add_page(&queue, &layout, MARKER, pages.data + at);
	return queue;
}

static void expect_merge(struct marker_queue *queue, const char *events, uint64_t complete_until,
			 const char *wanted)
{
	SCOPED(buffer_free) struct buffer pages = pages_of(events);
	SCOPED(buffer_free) struct buffer words = { 0 };
	struct ring_walker walker;
	struct ring_event event;
	struct error err;
	int64_t lost;

	assert_int_equal(merge_markers(&pages, &abi, queue, complete_until, &err), 0);
	ring_start(&walker, pages.data, pages.size);
	for (enum ring_step step;
	     (step = ring_next(&walker, &layout, &event, &lost)) != RING_STEP_END;) {
		if (step == RING_STEP_EVENT)
			buffer_printf(&words, " %c%d", load_u16(event.payload, false),
				      (int)event.time);
		else
			buffer_put_text(&words, step == RING_STEP_LOSS ? " L" : " damage");
	}
	assert_string_equal(buffer_text(&words) + 1, wanted);
}

static void expect_emptied(struct marker_queue *queue, uint64_t taken, uint64_t dropped)
{
	marker_queue_forget_taken(queue);
	assert_int_equal(queue->waiting.count, 0);
	assert_int_equal(queue->taken, taken);
	assert_int_equal(queue->dropped, dropped);
	free(queue->waiting.items);
}

TEST(a_marker_waits_until_no_event_can_precede_it)
{
	struct marker_queue queue = queue_of("m5 r6 m20 m40 m60");

	/* The r is a raw marker, and the s is the stack of the event before it. */
	expect_merge(&queue, "e10 e20 s20 e30", 0, "m5 e10 e20 s20 m20 e30");
	expect_merge(&queue, "e35", 40, "e35 m40");
	expect_merge(&queue, "", 60, "m60");
	expect_emptied(&queue, 4, 0);
}

TEST(markers_inside_a_gap_of_the_events_are_dropped)
{
	struct marker_queue queue = queue_of("m5 m15 m25 m35");

	expect_merge(&queue, "e10 L30 e30 e40", 0, "m5 e10 L e30 m35 e40");
	expect_emptied(&queue, 2, 2);
}

TEST(lost_markers_make_a_gap)
{
	struct marker_queue queue = queue_of("m5 L25 m25");

	expect_merge(&queue, "e10 e30", 0, "m5 e10 L m25 e30");
	expect_emptied(&queue, 2, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_marker_waits_until_no_event_can_precede_it),
		cmocka_unit_test(markers_inside_a_gap_of_the_events_are_dropped),
		cmocka_unit_test(lost_markers_make_a_gap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
