/* Compares our printing with the C library's for numbers, and with libtraceevent's for events. */
#include <event-parse.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "event/print/format.h"
#include "formats/trace.h"
#include "tests/unit.h"

/* Neither side is given symbols or strings, so both print addresses. */
static const char *find_no_symbol(void *context, uint64_t address, uint64_t *offset)
{
	(void)context;
	*offset = address;
	return NULL;
}

static const char *find_no_string(void *context, uint64_t address)
{
	(void)context;
	(void)address;
	return NULL;
}

static bool take_only_integer(void *context, unsigned size, int64_t *value)
{
	(void)size;
	*value = *(const int64_t *)context;
	return true;
}

static void expect_as_in_c(const char *format, int64_t value)
{
	const struct print_kernel kernel = { .long_size = 8 };
	struct buffer ours = { 0 };
	char theirs[64];

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
	snprintf(theirs, sizeof(theirs), format, (long long)value);
#pragma GCC diagnostic pop
	assert_null(kernel_printf(&ours, format, &kernel,
				  &(struct printf_arguments){ take_only_integer, NULL, &value }));
	if (strcmp(buffer_text(&ours), theirs) != 0)
		fail_msg("%s gives '%s', not '%s'", format, buffer_text(&ours), theirs);
	buffer_free(&ours);
}

TEST(numbers_are_printed_as_in_c)
{
	static const char *const flags[] = { "", "-", "0", "#", "+", " ", "#0", "-0", "+0", "+ " };
	static const char *const widths[] = { "", "1", "6", ".", ".4", "8.3", "30" };
	static const int64_t values[] = { 0, 1, -1, 255, -4096, INT64_MAX, INT64_MIN };
	char format[32];

	for (size_t flag = 0; flag < ARRAY_SIZE(flags); flag++)
		for (size_t width = 0; width < ARRAY_SIZE(widths); width++)
			for (const char *letter = "diouxX"; *letter; letter++) {
				snprintf(format, sizeof(format), "%%%s%sll%c", flags[flag],
					 widths[width], *letter);
				for (size_t i = 0; i < ARRAY_SIZE(values); i++)
					expect_as_in_c(format, values[i]);
			}
}

static void print_ours(const struct event *event, const struct print_kernel *kernel,
		       struct buffer *out)
{
	const struct event_type *type = event->type;
	struct arena arena = { 0 };
	struct print_value *values = arena_alloc(&arena, type->field_count * sizeof(*values));
	const struct print_format *format = print_format_compile(type->print_format, type->fields,
								 type->field_count, kernel, &arena);

	if (!values || !format)
		abort();
	for (uint32_t i = 0; i < type->field_count; i++) {
		values[i].is_present = true;
		if (type->fields[i].kind == FIELD_INTEGER)
			values[i].integer = field_integer(&type->fields[i], event);
		else
			values[i].bytes = field_bytes(&type->fields[i], event, &values[i].size);
	}
	print_format_put(format, values, out);
	arena_free(&arena);
}

/* The samples are our own recordings, so their formats are safe in libtraceevent's hands. */
static void print_theirs(struct tep_handle *tep, const struct event *event, struct trace_seq *out)
{
	const struct event_type *type = event->type;
	struct tep_record record = { .data = (void *)event->payload,
				     .size = (int)event->payload_size };

	if (!tep_find_event(tep, (int)type->id))
		assert_int_equal(tep_parse_event(tep, type->format_text, strlen(type->format_text),
						 type->system),
				 0);
	tep_print_event(tep, out, &record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(out);
}

/*
 * Gives how much of libtraceevent's @text is right. It does not know the values of the names of
 * hrtimer modes. It ignores the parentheses in a timer's `flags & (A | B)`, and so shows flags that
 * are not set. print_formats.sh checks our results for such expressions.
 */
static size_t trusted_size(const struct event_type *type, const char *text)
{
	const char *wrong = strstr(type->print_format, "HRTIMER_MODE_") ? strstr(text, " mode=")
			    : event_type_is(type, "timer:timer_start")	? strstr(text, " flags=")
									: NULL;

	return wrong ? (size_t)(wrong - text) : SIZE_MAX;
}

/* Gives the number of events that were compared. */
static size_t compare_events(struct trace *trace)
{
	const struct print_kernel kernel = { (uint8_t)trace->type_table.long_size,
					     trace->type_table.swap, find_no_symbol, find_no_string,
					     NULL };
	struct tep_handle *tep = tep_alloc();
	struct buffer ours = { 0 };
	struct trace_seq theirs;
	struct event event;
	struct error err;
	size_t count = 0;
	int status;

	tep_set_long_size(tep, kernel.long_size);
	tep_set_file_bigendian(tep, trace->info.big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	trace_seq_init(&theirs);
	while ((status = trace_next(trace, &event, &err)) > 0) {
		if (!event.payload || !event.type->print_format || event.type->has_message)
			continue;
		ours.size = 0;
		trace_seq_reset(&theirs);
		print_ours(&event, &kernel, &ours);
		print_theirs(tep, &event, &theirs);
		if (strncmp(buffer_text(&ours), theirs.buffer,
			    trusted_size(event.type, theirs.buffer)) != 0)
			fail_msg("%s: %s gives '%s', not '%s'", trace->input->name,
				 event.type->name, buffer_text(&ours), theirs.buffer);
		count++;
	}
	assert_int_equal(status, 0);
	trace_seq_destroy(&theirs);
	buffer_free(&ours);
	tep_free(tep);
	return count;
}

TEST(tables_of_names_give_the_pairs_whose_numbers_are_known)
{
	const struct event_type type = {
		.print_format =
			"\"%s\", __print_flags(REC->a & (1 << 4), \"|\", { 0x1, \"S\" }, "
			"{ (1 << 1), \"D)\" }, { OTHER, \"O\" }, { -1, \"\" }, { 4UL, \"T\" })"
	};
	struct value_name names[8];

	assert_int_equal(print_format_value_names(&type, names, 2), 2);
	assert_int_equal(print_format_value_names(&type, names, ARRAY_SIZE(names)), 3);
	assert_int_equal(names[1].value, 2);
	assert_string_equal(names[1].name, "D)");
	assert_int_equal(names[2].value, 4);
}

TEST(real_events_are_printed_as_libtraceevent_prints_them)
{
	const char *top = getenv("top_srcdir");
	char pattern[4096];
	size_t count = 0;
	glob_t samples;

	snprintf(pattern, sizeof(pattern), "%s/samples/*.dat*", top ? top : ".");
	assert_int_equal(glob(pattern, 0, NULL, &samples), 0);
	for (size_t i = 0; i < samples.gl_pathc; i++) {
		struct input input;
		struct error err;

		assert_int_equal(input_open(&input, samples.gl_pathv[i], &err), 0);

		struct trace *trace = trace_open(&input, &(struct trace_options){ 0 }, &err);

		if (!trace)
			abort();
		count += compare_events(trace);
		trace_close(trace);
		input_close(&input);
	}
	globfree(&samples);
	print_message("%zu events were compared\n", count);
	assert_true(count > 10000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_are_printed_as_in_c),
		cmocka_unit_test(tables_of_names_give_the_pairs_whose_numbers_are_known),
		cmocka_unit_test(real_events_are_printed_as_libtraceevent_prints_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
