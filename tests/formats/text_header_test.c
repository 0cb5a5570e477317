/* Checks what the header of a text trace tells about the machine and the part that was recorded. */
#include <stdlib.h>
#include <string.h>

#include "formats/trace.h"
#include "tests/unit.h"

static struct input input;

static struct trace *open_text(const char *text)
{
	struct error err;

	input = (struct input){ .name = "text", .head_size = strlen(text) };
	memcpy(input.head, text, input.head_size);
	assert_int_equal(file_open_temporary(&input.file, &err), 0);
	assert_int_equal(file_append(&input.file, text, input.head_size, &err), 0);

	struct trace *trace = trace_open(&input, &(struct trace_options){ 0 }, &err);

	if (!trace)
		abort();
	return trace;
}

static void close_text(struct trace *trace)
{
	trace_close(trace);
	input_close(&input);
}

#define PERF_HEADER(options)                                                                       \
	"# captured on : today\n# nrcpus avail : 8\n# cmdline : /usr/bin/perf record " options " " \
	"\n"
#define WAITS_FOR_EXEC(event) "# event : name = " event ", , disabled = 1, enable_on_exec = 1\n"

TEST(perf_header_states_the_cpus)
{
	struct trace *trace = open_text(PERF_HEADER("-C 1,4-5 -e sched:sched_switch sleep 1"));
	const struct cpu_list *cpus = trace->info.cover.cpus;

	assert_int_equal(trace->info.cpu_count, 8);
	assert_non_null(cpus);
	for (int cpu = 0; cpu < 8; cpu++)
		assert_int_equal(cpu_list_has(cpus, cpu), cpu == 1 || cpu == 4 || cpu == 5);
	close_text(trace);
}

static void expect_tasks(const char *header, enum stated_tasks wanted)
{
	struct trace *trace = open_text(header);

	assert_int_equal(trace->info.cover.tasks, wanted);
	assert_null(trace->info.cover.cpus);
	close_text(trace);
}

TEST(perf_header_states_some_tasks_but_never_all)
{
	expect_tasks(PERF_HEADER("-p 7 -e sched:sched_switch"), TASKS_SOME);
	expect_tasks(PERF_HEADER("-e sched:sched_switch -- make -C 3")
			     WAITS_FOR_EXEC("sched:sched_switch"),
		     TASKS_SOME);
	expect_tasks(PERF_HEADER("-a -D 5 make") WAITS_FOR_EXEC("dummy:u"), TASKS_UNSTATED);
	expect_tasks(PERF_HEADER("-a -e sched:sched_switch"), TASKS_UNSTATED);
}

TEST(ftrace_headers_count_the_cpus)
{
	static const char *const headers[] = {
		"# tracer: nop\n# entries-in-buffer/entries-written: 0/0   #P:6\n",
		"CPU 5 is empty\ncpus=6\n",
		"a.dat: cpus=2\nb.dat: cpus=6\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		struct trace *trace = open_text(headers[i]);

		assert_int_equal(trace->info.cpu_count, 6);
		assert_int_equal(trace->warnings.count, 0);
		close_text(trace);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(perf_header_states_the_cpus),
		cmocka_unit_test(perf_header_states_some_tasks_but_never_all),
		cmocka_unit_test(ftrace_headers_count_the_cpus),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
