/*
 * _overruns() finds the waits whose hrtimer was due while the task still had a CPU, as when a loop
 * overruns its period and sets its timer for the past. `lead_ns` is how long before the wakeup the
 * task left that CPU.
 *
 *   time   100          130           135
 *   event  timer due    task sleeps   timer wakes it      timer_lead_ns is 35, and lead_ns 5.
 */
#include "store/functions/definitions.h"

/* A row of the result. */
struct overrun {
	int64_t wait, lead;
};

static void note_end(struct table_call *call, const struct timeline_fact *stretch)
{
	int64_t *end = map_get(&call->memo, (uint64_t)stretch->task);

	if (!end)
		map_put(&call->memo, (uint64_t)stretch->task,
			end = arena_alloc(&call->arena, sizeof(*end)));
	*end = stretch->time + stretch->duration;
}

/* A stretch that a switch ends is written at once, and so comes before any that ends later. */
static void find_overruns(struct table_call *call, sqlite3_value **arguments)
{
	static const char sql[] = "SELECT id, task, time_ns, timer_lead_ns FROM wait_facts "
				  "WHERE timer_lead_ns > 0 ORDER BY time_ns";
	static const char unknown_sql[] = "SELECT id FROM sources WHERE class = 'unknown'";
	sqlite3_stmt *query = table_query(call, sql, NULL);
	struct fact_scan *scan = table_scan(call, "timeline_facts", -1, INT64_MAX);
	struct timeline_fact stretch;
	bool has_stretch = table_next_fact(call, scan, &stretch);
	int64_t unknown = NO_VALUE;
	struct {
		int64_t id, task, time, lead;
	} wait = { 0 };

	(void)arguments;
	map_free(&call->memo);
	table_next(call, table_query(call, unknown_sql, NULL), &unknown);
	while (table_next(call, query, &wait)) {
		for (; has_stretch && stretch.time + stretch.duration <= wait.time;
		     has_stretch = table_next_fact(call, scan, &stretch))
			if (stretch.source != unknown)
				note_end(call, &stretch);

		const int64_t *left = map_get(&call->memo, (uint64_t)wait.task);

		if (left && wait.time >= *left && wait.time - *left < wait.lead)
			buffer_put(&call->rows, &(struct overrun){ wait.id, wait.time - *left },
				   sizeof(struct overrun));
	}
}

const struct table_function overruns = {
	.name = "_overruns",
	.columns = "(wait, lead_ns)",
	.row_size = sizeof(struct overrun),
	.reads = "SELECT 1 FROM wait_facts, timeline_facts, sources, " SCAN_READS,
	.call = find_overruns,
};
