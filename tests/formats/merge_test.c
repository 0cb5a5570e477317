/* The merge must give the order that picking the earliest head, again and again, would give. */
#include "formats/merge.h"

#include <stdlib.h>

#include "tests/unit.h"

struct listed_lane {
	struct merge_lane lane;
	int64_t *times;
	size_t count, queued, picked;
	bool is_closed;
};

struct lane_shape {
	size_t lanes, longest;
	int64_t largest_step;
	bool times_fall;
};

static int64_t roll(int64_t sides)
{
	static uint64_t state = 1;

	state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (int64_t)((state >> 11) % (uint64_t)sides);
}

/* It often stops early, as a reader does at the end of a block. */
static int fill(void *reader, struct merge_lane *lane, struct error *err)
{
	struct listed_lane *listed = (struct listed_lane *)lane;

	(void)err;
	assert_int_equal(lane->first, 0);
	while (listed->queued < listed->count && lane->count < lane->capacity &&
	       listed->times[listed->queued] >= lane_last_time(lane) &&
	       (!lane->count || roll(200))) {
		lane->queue[lane->count++] = (struct queued_event){
			.time = listed->times[listed->queued],
			.place = listed->queued,
			.cpu = (int32_t)(listed - (struct listed_lane *)reader),
		};
		listed->queued++;
	}
	lane->is_ended = listed->queued == listed->count;
	return 0;
}

static void close_lane(void *reader, struct merge_lane *lane)
{
	(void)reader;
	assert_false(((struct listed_lane *)lane)->is_closed);
	((struct listed_lane *)lane)->is_closed = true;
}

static void make_lane(struct listed_lane *listed, const struct lane_shape *shape, int64_t rank)
{
	int64_t time = 100 * shape->largest_step;

	listed->lane.rank = rank;
	listed->count = (size_t)roll((int64_t)shape->longest + 1);
	listed->times = allocate(listed->count, sizeof(*listed->times));
	for (size_t i = 0; i < listed->count; i++) {
		time += roll(shape->largest_step + 1);
		listed->times[i] =
			shape->times_fall && !roll(50) ? time - 9 * shape->largest_step : time;
	}
}

static void check(struct lane_shape shape)
{
	struct listed_lane *lanes = allocate(shape.lanes, sizeof(*lanes));
	struct merge merge = { .fill = fill, .close = close_lane, .reader = lanes };
	merge_heap heads = { 0 };
	struct error err;

	for (size_t i = 0; i < shape.lanes; i++) {
		make_lane(&lanes[i], &shape, i % 2 ? (int64_t)i : -(int64_t)i);
		merge_add(&merge, &lanes[i].lane, INT64_MIN);
		if (lanes[i].count)
			heap_push(&heads, (struct heap_item){ lanes[i].times[0], lanes[i].lane.rank,
							      &lanes[i] });
	}
	assert_true(heads.count > 0);
	while (heads.count) {
		struct listed_lane *next = heads.items[0].source;

		assert_int_equal(merge_peek(&merge, &err), 1);

		const struct queued_event *event = *merge.row.at++;

		assert_int_equal(event->cpu, next - lanes);
		assert_int_equal(event->place, next->picked++);
		heap_pop(&heads);
		if (next->picked < next->count)
			heap_push(&heads, (struct heap_item){ next->times[next->picked],
							      next->lane.rank, next });
	}
	assert_int_equal(merge_peek(&merge, &err), 0);
	for (size_t i = 0; i < shape.lanes; i++) {
		assert_true(lanes[i].is_closed);
		free(lanes[i].times);
	}
	merge_free(&merge);
	free(heads.items);
	free(lanes);
}

TEST(few_lanes_and_many)
{
	for (size_t lanes = 2; lanes <= 9; lanes++)
		check((struct lane_shape){ lanes, 3000, 5000, false });
	check((struct lane_shape){ 600, 400, 5000, false });
	check((struct lane_shape){ 40000, 2, 5000, false });
}

TEST(equal_times_go_by_rank)
{
	check((struct lane_shape){ 5, 3000, 0, false });
	check((struct lane_shape){ 7, 3000, 1, false });
	check((struct lane_shape){ 20000, 70, 1, false });
}

TEST(a_time_that_falls_keeps_its_place_in_its_lane)
{
	check((struct lane_shape){ 6, 3000, 100, true });
	check((struct lane_shape){ 300, 300, 100, true });
}

TEST(steps_of_hours_do_not_overflow_a_key)
{
	check((struct lane_shape){ 5, 2000, INT64_C(1) << 36, false });
	check((struct lane_shape){ 200, 200, INT64_C(1) << 50, true });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(few_lanes_and_many),
		cmocka_unit_test(equal_times_go_by_rank),
		cmocka_unit_test(a_time_that_falls_keeps_its_place_in_its_lane),
		cmocka_unit_test(steps_of_hours_do_not_overflow_a_key),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
