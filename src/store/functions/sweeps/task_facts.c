/*
 * _task_facts(tasks, after_ns, before_ns) finds the stretches and the absences of some tasks that
 * overlap a time. It takes a JSON list of rows in `tasks`, and clips to the window. The page's
 * lanes use it to pick their few rows, since task_states would word every row before a filter could
 * drop it.
 */
#include "store/functions/definitions.h"
#include "store/functions/sweeps/choice.h"

/* A row of the result. A stretch has `source` and `level`, and an absence its id. */
struct task_fact {
	int64_t task, start, end, cpu, source, level, absence;
};

static void offer_fact(struct table_call *call, const struct fact_choice *choice,
		       struct task_fact row)
{
	row.start = MAX(row.start, choice->from);
	row.end = MIN(row.end, choice->to);
	if (row.end > row.start && choice_has_cpu(choice, row.cpu))
		buffer_put(&call->rows, &row, sizeof(row));
}

static void find_facts(struct table_call *call, sqlite3_value **arguments)
{
	SCOPED(choice_free) struct fact_choice choice = choice_read(call, arguments[0]);
	int64_t from = MAX(sql_value_integer(arguments[1]), choice.from);
	int64_t to = MIN(sql_value_integer(arguments[2]), choice.to);
	struct timeline_fact on;
	struct absence_fact off;

	if (!choice.tasks.count || from >= choice.to || to <= choice.from)
		return;

	struct fact_scan *scan = table_scan(call, "timeline_facts", from, to);

	while (table_next_fact(call, scan, &on))
		if (choice_has_task(&choice, on.task))
			offer_fact(call, &choice,
				   (struct task_fact){ on.task, on.time, on.time + on.duration,
						       on.cpu, on.source, on.level, NO_VALUE });
	scan = table_scan(call, "_absence_facts", from, to);
	while (table_next_fact(call, scan, &off))
		if (choice_has_task(&choice, off.task))
			offer_fact(call, &choice,
				   (struct task_fact){ off.task, off.time, off.time + off.duration,
						       off.cpu, NO_VALUE, NO_VALUE, scan->id });
}

const struct table_function task_facts = {
	.name = "_task_facts",
	.columns = "(task, start_ns, end_ns, cpu, source, level, absence, "
		   "tasks HIDDEN, after_ns HIDDEN, before_ns HIDDEN)",
	.row_size = sizeof(struct task_fact),
	.argument_count = 3,
	.reads = "SELECT 1 FROM timeline_facts, _absence_facts, " SCAN_READS,
	.call = find_facts,
};
