/*
 * _sleep_sums(tasks) sums the absences that are not waits for a CPU, clipped to the window. It
 * takes a JSON list of rows in `tasks`. The absences of one row are told in the same words, and
 * `absence` is the earliest of the longest of them.
 */
#include "base/containers/intern.h"
#include "store/functions/definitions.h"
#include "store/functions/sweeps/choice.h"

/* A row of the result. */
struct sleep_sum {
	int64_t absence, task, count, total, max, max_start;
};

static void add_sleep(struct sleep_sum *sum, int64_t id, int64_t start, int64_t ns)
{
	sum->count++;
	sum->total = (int64_t)((uint64_t)sum->total + (uint64_t)ns);
	if (ns > sum->max) {
		sum->absence = id;
		sum->max = ns;
		sum->max_start = start;
	}
}

static void sum_sleeps(struct table_call *call, sqlite3_value **arguments)
{
	SCOPED(choice_free) struct fact_choice choice = choice_read(call, arguments[0]);
	SCOPED(intern_free) struct intern_set kinds = { 0 };
	SCOPED(intern_free) struct intern_set devices = { 0 };
	struct fact_scan *scan = table_scan(call, "_absence_facts", choice.from, choice.to);
	struct absence_fact sleep;

	while (table_next_fact(call, scan, &sleep)) {
		int64_t start = MAX(sleep.time, choice.from);
		int64_t end = MIN(sleep.time + sleep.duration, choice.to);

		if (sleep.state <= ABSENCE_RUNNABLE || end <= start ||
		    !choice_has_task(&choice, sleep.task) || !choice_has_cpu(&choice, sleep.cpu))
			continue;

		const struct row_text *text = &scan->text;
		int64_t device = text->bytes ? intern(&devices, text->bytes, text->size)->id : 0;
		const int64_t key[] = { sleep.task,	  sleep.state,		 sleep.source,
					sleep.cause_task, sleep.syscall,	 sleep.stack,
					device,		  sleep.lead == NO_VALUE };
		size_t row = intern(&kinds, key, sizeof(key))->id - 1;

		if (row * sizeof(struct sleep_sum) == call->rows.size)
			buffer_put(&call->rows, &(struct sleep_sum){ .task = sleep.task },
				   sizeof(struct sleep_sum));
		add_sleep((struct sleep_sum *)call->rows.data + row, scan->id, start, end - start);
	}
}

const struct table_function sleep_sums = {
	.name = "_sleep_sums",
	.columns = "(absence, task, count, total_ns, max_ns, max_start_ns, tasks HIDDEN)",
	.row_size = sizeof(struct sleep_sum),
	.argument_count = 1,
	.reads = "SELECT 1 FROM _absence_facts, " SCAN_READS,
	.call = sum_sleeps,
};
