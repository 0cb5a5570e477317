/* The span engine, with rules of kinds that the catalogue need not have. */
#include "model/spans/span_binding.h"
#include "tests/unit.h"

#define MOST_KEPT_FACTS 16

enum {
	BEGIN,
	END,
	RAISE,
	TYPE_COUNT
};

static const char *const type_names[TYPE_COUNT] = { "thing_begin", "thing_end", "thing_raise" };
/* Every event has these fields. */
static const char *const field_names[] = { "a", "b", "value" };

static struct bench {
	struct trace trace;
	struct error err;
	struct field fields[ARRAY_SIZE(field_names)];
	struct event_type *types[TYPE_COUNT];
	struct work_class class;
	struct span_rule rule;
	struct model *model;
	struct span_fact facts[MOST_KEPT_FACTS];
	size_t count, whole_count;
} bench;

static void keep_fact(void *context, const void *fact)
{
	const struct span_fact *span = fact;

	(void)context;
	if (bench.count < MOST_KEPT_FACTS)
		bench.facts[bench.count] = *span;
	bench.count++;
	bench.whole_count += !span->missing;
}

static void start(struct span_rule rule)
{
	bench = (struct bench){ .rule = rule };
	bench.class = (struct work_class){ "thing", "", KIND_SPAN, .rules = &bench.rule,
					   .rule_count = 1 };
	for (uint32_t i = 0; i < ARRAY_SIZE(field_names); i++)
		bench.fields[i] =
			(struct field){ field_names[i], "long long", .offset = 8 * i, .size = 8 };
	for (size_t i = 0; i < TYPE_COUNT; i++) {
		bench.types[i] =
			type_table_add(&bench.trace.type_table, "test", type_names[i], &bench.err);
		assert_non_null(bench.types[i]);
		bench.types[i]->fields = bench.fields;
		bench.types[i]->field_count = ARRAY_SIZE(field_names);
		bench.types[i]->recorded = true;
	}
	bench.model = model_create(&bench.trace, NULL);
	assert_non_null(bench.model);
	spans_add_class(bench.model, &bench.class);
	bench.model->sinks[FACT_SPAN] = (struct fact_sink){ keep_fact, NULL };
}

static void start_paired(struct span_rule rule)
{
	rule.begin = "test:thing_begin";
	rule.end = "test:thing_end";
	start(rule);
}

static int stop(void **state)
{
	(void)state;
	model_free(bench.model);
	type_table_free(&bench.trace.type_table);
	return 0;
}

static void feed(int64_t time, int cpu, int tid, int type, int64_t a, int64_t b, int64_t value)
{
	const int64_t payload[] = { a, b, value };
	struct event event = {
		.time = time,
		.cpu = cpu,
		.tid = tid,
		.pid = -1,
		.type = bench.types[type],
		.payload = (const uint8_t *)payload,
		.payload_size = sizeof(payload),
	};

	model_feed(bench.model, &event);
}

static void lose_events(int64_t time, int cpu)
{
	model_feed(bench.model, &(struct event){ .time = time,
						 .kind = EVENT_GAP,
						 .cpu = cpu,
						 .gap = { time + 1, 1, GAP_LOST } });
}

static void expect(size_t index, int64_t time, int64_t duration, enum missing_end missing)
{
	assert_true(index < bench.count);
	assert_int_equal(bench.facts[index].time, time);
	assert_int_equal(bench.facts[index].duration, duration);
	assert_int_equal(bench.facts[index].missing, missing);
}

static const struct source *source_of(size_t index)
{
	return bench.model->sources.all.items[bench.facts[index].source - 1];
}

TEST(the_example_at_the_top_of_the_engine_holds)
{
	start_paired((struct span_rule){ .scope = SCOPE_GLOBAL, .key = "a" });
	feed(100, 0, 1, BEGIN, 8, 0, 0);
	feed(110, 0, 1, BEGIN, 9, 0, 0);
	feed(150, 1, 2, END, 8, 0, 0);
	feed(160, 0, 1, BEGIN, 9, 0, 0);
	feed(170, 1, 2, END, 7, 0, 0);
	lose_events(180, 2);
	feed(200, 1, 2, END, 9, 0, 0);
	model_finish(bench.model);
	assert_int_equal(bench.count, 5);
	expect(0, 100, 50, MISSING_NOTHING);
	expect(1, 110, NO_VALUE, MISSING_END);
	expect(2, 170, NO_VALUE, MISSING_START);
	expect(3, 200, NO_VALUE, MISSING_START);
	expect(4, 160, NO_VALUE, MISSING_END);
	assert_string_equal(source_of(0)->name, "thing");
	assert_int_equal(bench.facts[0].self, NO_VALUE);
}

TEST(a_key_has_several_fields_with_other_names_at_the_end)
{
	start_paired(
		(struct span_rule){ .scope = SCOPE_GLOBAL, .key = "a=b+b=a", .result = "value" });
	feed(100, 0, 1, BEGIN, 1, 23, 0);
	feed(110, 0, 1, BEGIN, 12, 3, 0);
	feed(120, 0, 1, END, 3, 12, -5);
	feed(130, 0, 1, END, 23, 1, 4096);
	expect(0, 110, 10, MISSING_NOTHING);
	expect(1, 100, 30, MISSING_NOTHING);
	assert_int_equal(bench.facts[0].result, -5);
	assert_int_equal(bench.facts[1].result, 4096);
}

TEST(a_task_takes_its_span_to_another_cpu_and_each_idle_task_has_its_own)
{
	start_paired((struct span_rule){ .scope = SCOPE_TASK });
	feed(100, 0, 7, BEGIN, 0, 0, 0);
	feed(110, 0, 0, BEGIN, 0, 0, 0);
	feed(120, 1, 0, END, 0, 0, 0);
	feed(130, 1, 7, END, 0, 0, 0);
	feed(140, 0, 0, END, 0, 0, 0);
	expect(0, 120, NO_VALUE, MISSING_START);
	expect(1, 100, 30, MISSING_NOTHING);
	expect(2, 110, 30, MISSING_NOTHING);
}

TEST(a_span_of_one_cpu_minds_only_that_cpus_gaps)
{
	start_paired((struct span_rule){ .scope = SCOPE_CPU });
	feed(100, 0, 7, BEGIN, 0, 0, 0);
	feed(110, 1, 8, BEGIN, 0, 0, 0);
	lose_events(120, 1);
	feed(130, 0, 9, END, 0, 0, 0);
	feed(140, 1, 8, END, 0, 0, 0);
	expect(0, 100, 30, MISSING_NOTHING);
	expect(1, 140, NO_VALUE, MISSING_START);
}

TEST(time_never_runs_back_and_a_long_step_back_pairs_with_nothing)
{
	start_paired((struct span_rule){ .scope = SCOPE_CPU });
	feed(5000000, 0, 7, BEGIN, 0, 0, 0);
	feed(5000100, 1, 8, BEGIN, 0, 0, 0);
	feed(5000090, 0, 7, END, 0, 0, 0);
	feed(-1, 1, 8, END, 0, 0, 0);
	expect(0, 5000000, 100, MISSING_NOTHING);
	expect(1, 5000100, NO_VALUE, MISSING_START);
	assert_int_equal(bench.model->doubts.times_reversed, 2);
}

TEST(throttling_breaks_no_span)
{
	start_paired((struct span_rule){ .scope = SCOPE_TASK });
	feed(100, -1, 7, BEGIN, 0, 0, 0);
	model_feed(bench.model, &(struct event){ .time = 110,
						 .kind = EVENT_GAP,
						 .gap = { 120, 1, GAP_THROTTLED } });
	feed(130, -5, 7, END, 0, 0, 0);
	expect(0, 100, 30, MISSING_NOTHING);
	assert_int_equal(bench.facts[0].cpu, NO_VALUE);
}

TEST(a_second_begin_may_continue_the_span_but_not_across_a_gap)
{
	start_paired(
		(struct span_rule){ .scope = SCOPE_TASK, .repeat = REPEAT_CONTINUES, .key = "a" });
	feed(100, 0, 7, BEGIN, 1, 0, 0);
	feed(110, 0, 7, BEGIN, 2, 0, 0);
	feed(120, 0, 7, END, 2, 0, 0);
	feed(130, 0, 7, BEGIN, 1, 0, 0);
	feed(140, 0, 7, END, 1, 0, 0);
	feed(200, 0, 7, BEGIN, 1, 0, 0);
	lose_events(210, 0);
	feed(220, 0, 7, BEGIN, 1, 0, 0);
	feed(230, 0, 7, END, 1, 0, 0);
	expect(0, 110, 10, MISSING_NOTHING);
	expect(1, 100, 40, MISSING_NOTHING);
	expect(2, 200, NO_VALUE, MISSING_END);
	expect(3, 220, 10, MISSING_NOTHING);
}

TEST(calls_recurse_and_their_self_time_leaves_out_callees)
{
	start_paired((struct span_rule){ .scope = SCOPE_TASK, .repeat = REPEAT_NESTS, .key = "a" });
	feed(100, 0, 7, BEGIN, 1, 0, 0);
	feed(110, 0, 7, BEGIN, 1, 0, 0);
	feed(120, 0, 7, BEGIN, 2, 0, 0);
	feed(125, 0, 7, END, 2, 0, 0);
	feed(140, 0, 7, END, 1, 0, 0);
	feed(200, 0, 7, END, 1, 0, 0);
	expect(1, 110, 30, MISSING_NOTHING);
	expect(2, 100, 100, MISSING_NOTHING);
	assert_int_equal(bench.facts[0].self, 5);
	assert_int_equal(bench.facts[1].self, 25);
	assert_int_equal(bench.facts[2].self, 70);

	/* A callee that lacks either end leaves its caller's self time unknown. */
	feed(300, 0, 7, BEGIN, 1, 0, 0);
	feed(310, 0, 7, BEGIN, 2, 0, 0);
	feed(320, 0, 7, END, 1, 0, 0);
	feed(400, 0, 7, BEGIN, 1, 0, 0);
	feed(410, 0, 7, END, 2, 0, 0);
	feed(420, 0, 7, END, 1, 0, 0);
	expect(3, 310, NO_VALUE, MISSING_END);
	expect(4, 300, 20, MISSING_NOTHING);
	expect(6, 400, 20, MISSING_NOTHING);
	assert_int_equal(bench.facts[4].self, NO_VALUE);
	assert_int_equal(bench.facts[6].self, NO_VALUE);
}

TEST(calls_that_never_end_do_not_pile_up)
{
	start_paired((struct span_rule){ .scope = SCOPE_TASK, .repeat = REPEAT_NESTS });
	for (int i = 0; i < 1000; i++)
		feed(100 + i, 0, 7, BEGIN, 0, 0, 0);
	assert_int_equal(bench.count, 1000 - 256);
	expect(0, 100, NO_VALUE, MISSING_END);
	model_finish(bench.model);
	assert_int_equal(bench.count, 1000);
}

TEST(a_raise_gives_a_delay_and_numbers_have_names)
{
	static const struct named_number names[] = { { 700, "seven hundred" }, { 0, NULL } };

	start_paired((struct span_rule){ .raise = "test:thing_raise",
					 .raise_rule = RAISE_LATEST,
					 .scope = SCOPE_GLOBAL,
					 .key = "a+b",
					 .number = "value",
					 .number_names = names });
	feed(60, 1, 8, RAISE, 1, 2, 0);
	feed(90, 1, 8, RAISE, 1, 3, 0);
	feed(100, 0, 7, BEGIN, 1, 2, 700);
	feed(110, 0, 7, END, 1, 2, 0);
	assert_int_equal(bench.facts[0].delay, 40);
	assert_string_equal(source_of(0)->name, "seven hundred");
	assert_int_equal(source_of(0)->number, 700);
}

TEST(one_event_can_report_a_whole_span)
{
	start((struct span_rule){
		.end = "test:thing_end", .duration = "value", .name = "noise", .name_field = "a" });
	feed(100, 0, 7, END, 3, 0, 30);
	feed(110, 0, 7, END, 3, 0, 500);
	expect(0, 70, 30, MISSING_NOTHING);
	expect(1, 110, NO_VALUE, MISSING_START);
	assert_string_equal(source_of(0)->name, "noise:3");
	feed(120, 0, 7, END, -INT64_MAX, 0, 1);
	feed(130, 0, 7, END, 0, 0, 1);
	assert_string_equal(source_of(2)->name, "noise:-9223372036854775807");
	assert_string_equal(source_of(3)->name, "noise:0");
}

/* With a search through the open spans, this would take some ten billion steps. */
TEST(any_number_of_spans_may_be_open)
{
	const int64_t count = 200000;

	start_paired((struct span_rule){ .scope = SCOPE_GLOBAL, .key = "a+b" });
	for (int64_t i = 0; i < count; i++)
		feed(1 + i, 0, 7, BEGIN, 8, i * 4096, 0);
	for (int64_t i = 0; i < count; i++)
		feed(1 + count + i, 0, 7, END, 8, i * 4096, 0);
	assert_int_equal(bench.whole_count, count);
	expect(MOST_KEPT_FACTS - 1, MOST_KEPT_FACTS, count, MISSING_NOTHING);
}

TEST(a_key_is_forgotten_when_its_span_ends)
{
	start_paired((struct span_rule){ .scope = SCOPE_GLOBAL, .key = "a+b" });
	for (int64_t i = 0; i < 10000; i++) {
		feed(1 + 2 * i, 0, 7, BEGIN, 8, i, 0);
		feed(2 + 2 * i, 0, 7, END, 8, i, 0);
	}

	const struct span_set *spans = &bench.model->spans;

	assert_int_equal(bench.whole_count, 10000);
	assert_int_equal(spans->rules.items[spans->rules.count - 1]->by_hash.count, 0);
	assert_null(spans->spare_spans->next);
	assert_in_range(bench.model->strings.count, 1, 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(the_example_at_the_top_of_the_engine_holds, stop),
		cmocka_unit_test_teardown(a_key_has_several_fields_with_other_names_at_the_end,
					  stop),
		cmocka_unit_test_teardown(
			a_task_takes_its_span_to_another_cpu_and_each_idle_task_has_its_own, stop),
		cmocka_unit_test_teardown(a_span_of_one_cpu_minds_only_that_cpus_gaps, stop),
		cmocka_unit_test_teardown(
			time_never_runs_back_and_a_long_step_back_pairs_with_nothing, stop),
		cmocka_unit_test_teardown(throttling_breaks_no_span, stop),
		cmocka_unit_test_teardown(a_second_begin_may_continue_the_span_but_not_across_a_gap,
					  stop),
		cmocka_unit_test_teardown(calls_recurse_and_their_self_time_leaves_out_callees,
					  stop),
		cmocka_unit_test_teardown(calls_that_never_end_do_not_pile_up, stop),
		cmocka_unit_test_teardown(a_raise_gives_a_delay_and_numbers_have_names, stop),
		cmocka_unit_test_teardown(one_event_can_report_a_whole_span, stop),
		cmocka_unit_test_teardown(any_number_of_spans_may_be_open, stop),
		cmocka_unit_test_teardown(a_key_is_forgotten_when_its_span_ends, stop),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
