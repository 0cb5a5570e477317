/*
 * _sleep_sums(tasks) sums the absences that are not waits for a CPU, clipped to the window. It
 * takes a JSON list of rows in `tasks`. The absences of one row are told in the same words, and
 * `absence` is the earliest of the longest of them. Past MOST_KINDS rows the summing starts afresh,
 * so that memory is bounded, and several rows may then have the same words.
 */
#include <stdlib.h>

#include "base/containers/intern.h"
#include "store/functions/definitions.h"
#include "store/functions/sweeps/choice.h"

#define MOST_KINDS 65536

struct sleep_pass {
	struct fact_choice choice;
	struct fact_scan *scan;
};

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

static void pass_free(void *pass)
{
	choice_free(&((struct sleep_pass *)pass)->choice);
	free(pass);
}

static void sum_some(struct table_call *call)
{
	struct sleep_pass *pass = call->unfinished;
	const struct fact_choice choice = pass->choice;
	SCOPED(intern_free) struct intern_set kinds = { 0 };
	SCOPED(intern_free) struct intern_set devices = { 0 };
	struct fact_scan *scan = pass->scan;
	const struct absence_fact *sleep;
	struct absence_fact spare;

	while ((sleep = table_view_fact(call, scan, &spare))) {
		int64_t start = MAX(sleep->time, choice.from);
		int64_t end = MIN(sleep->time + sleep->duration, choice.to);

		if (sleep->state <= ABSENCE_RUNNABLE || end <= start ||
		    !choice_has_task(&choice, sleep->task) || !choice_has_cpu(&choice, sleep->cpu))
			continue;

		const struct row_text *text = &scan->text;
		int64_t device = text->bytes ? intern(&devices, text->bytes, text->size)->id : 0;
		const int64_t key[] = { sleep->task,	sleep->state,
					sleep->source,	sleep->cause_task,
					sleep->syscall, sleep->stack,
					device,		sleep->lead == NO_VALUE };
		size_t row = intern(&kinds, key, sizeof(key))->id - 1;

		if (row * sizeof(struct sleep_sum) == call->rows.size)
			buffer_put(&call->rows, &(struct sleep_sum){ .task = sleep->task },
				   sizeof(struct sleep_sum));
		add_sleep((struct sleep_sum *)call->rows.data + row, scan->id, start, end - start);
		if (kinds.count == MOST_KINDS)
			return;
	}
	pass_free(pass);
	call->unfinished = NULL;
}

static void sum_sleeps(struct table_call *call, sqlite3_value **arguments)
{
	struct sleep_pass *pass = call->unfinished = allocate(1, sizeof(*pass));

	pass->choice = choice_read(call, arguments[0]);
	pass->scan = table_scan(call, "_absence_facts", pass->choice.from, pass->choice.to);
	sum_some(call);
}

const struct table_function sleep_sums = {
	.name = "_sleep_sums",
	.columns = "(absence, task, count, total_ns, max_ns, max_start_ns, tasks HIDDEN)",
	.row_size = sizeof(struct sleep_sum),
	.argument_count = 1,
	.reads = "SELECT 1 FROM _absence_facts, " SCAN_READS,
	.call = sum_sleeps,
	.resume = sum_some,
	.release = pass_free,
};
