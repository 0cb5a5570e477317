/* Text layouts, against printf. */
#include <stdio.h>

#include "output/template.h"
#include "tests/unit.h"

static const char *render(const char *text, struct cell value)
{
	static const char *const columns[] = { "v" };
	static struct sink sink;
	struct template template = { 0 };
	struct error err;

	sink_start(&sink, -1, "test");
	if (template_compile(&template, text, columns, 1, &err) == 0)
		template_put(&template, &sink, &value);
	else
		sink_put_text(&sink, err.message);
	template_free(&template);
	sink_put_char(&sink, '\0');
	return sink.data;
}

TEST(milliseconds_round_as_printf_does)
{
	char wanted[64];

	for (int64_t ns = 0; ns < INT64_C(1) << 50; ns += ns < 3000000 ? 125 : ns / 1000 + 1) {
		snprintf(wanted, sizeof(wanted), "%10.3f", (double)ns / 1e6);
		assert_string_equal(render("{v:10ms}", integer_cell(ns)), wanted);
	}
}

TEST(each_unit_and_alignment)
{
	assert_string_equal(render("{v:s}|{v:s9}", integer_cell(8105795999)),
			    "8.105795|8.105795999");
	assert_string_equal(render("{v:ms_down}|{v:ms6}|{v:us}", integer_cell(1999)),
			    "0.001|0.001999|1.999");
	assert_string_equal(render("{v:auto}", integer_cell(69900)), "69.900 us");
	assert_string_equal(render("[{v:04}][{v:-4}][{v:4}]{{", integer_cell(7)),
			    "[0007][7   ][   7]{");
	assert_string_equal(render("{v} {v:hex}", integer_cell(INT64_MIN)),
			    "-9223372036854775808 8000000000000000");
	assert_string_equal(render("[{v:5}][{v:-5}]", text_cell("a\n")), "[  a\\n][a\\n  ]");
	assert_string_equal(render("[{v:3ms}][{v:3ms_down}]", text_cell(NULL)), "[   ][  -]");
}

TEST(integers_of_every_length)
{
	char wanted[80];

	for (long long power = 1;; power *= 10) {
		for (long long value = power - 1; value <= power; value++) {
			snprintf(wanted, sizeof(wanted), "%40lld|%012lld", value, value);
			assert_string_equal(render("{v:40}|{v:012}", integer_cell(value)), wanted);
			snprintf(wanted, sizeof(wanted), "%-9lld|", -value);
			assert_string_equal(render("{v:-9}|", integer_cell(-value)), wanted);
		}
		if (power > INT64_MAX / 10)
			break;
	}
}

TEST(a_byte_is_escaped_wherever_it_stands)
{
	for (size_t size = 1; size < 20; size++)
		for (size_t at = 0; at < size; at++)
			for (int byte = 1; byte < 256; byte++) {
				char text[20] = "";

				memset(text, at % 2 ? ' ' : '~', size);
				text[at] = (char)byte;
				assert_int_equal(strlen(render("{v}", text_cell(text))) > size,
						 byte < ' ' || byte > '~');
			}
}

TEST(a_wrong_template_is_named)
{
	assert_string_equal(render("{w}", integer_cell(0)), "the query has no column w");
	assert_string_equal(render("{v:5km}", integer_cell(0)), "unknown unit in {v:5km}");
	assert_string_equal(render("{v", integer_cell(0)), "a { with no }");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(milliseconds_round_as_printf_does),
		cmocka_unit_test(integers_of_every_length),
		cmocka_unit_test(a_byte_is_escaped_wherever_it_stands),
		cmocka_unit_test(each_unit_and_alignment),
		cmocka_unit_test(a_wrong_template_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
