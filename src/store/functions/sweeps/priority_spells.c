/*
 * _priority_spells() gives each task's priorities, with a row for each change. A priority is seen
 * only while its task has a CPU. So a row lasts until the task last ran with it, and a task that
 * sleeps or waits has the priority with which it next runs. A task's last row never ends.
 *
 *   task A   runs with 120 at 0-10 and 30-40, with 69 at 90-95
 *   rows     120 since 0 and until 40; 69 since 90
 */
#include "store/functions/definitions.h"

/* A row of the result. */
struct priority_spell {
	int64_t task, prio, since, until;
};

static void find_spells(struct table_call *call, sqlite3_value **arguments)
{
	struct fact_scan *scan = table_scan(call, "timeline_facts", -1, INT64_MAX);
	struct timeline_fact stretch;
	struct map spells = { 0 }; /* by task */

	(void)arguments;
	while (table_next_fact(call, scan, &stretch)) {
		if (stretch.level != LEVEL_TASK || stretch.prio == NO_VALUE || stretch.task <= 0)
			continue;

		struct priority_spell seen = { stretch.task, stretch.prio, stretch.time,
					       stretch.time + stretch.duration };
		struct priority_spell *spell = map_get(&spells, (uint64_t)seen.task);

		if (!spell)
			map_put(&spells, (uint64_t)seen.task,
				spell = arena_alloc(&call->arena, sizeof(*spell)));
		else if (spell->prio != seen.prio)
			buffer_put(&call->rows, spell, sizeof(*spell));
		else
			seen.since = spell->since;
		*spell = seen;
	}
	FOR_EACH_ENTRY(entry, &spells) {
		struct priority_spell *spell = entry->value;

		spell->until = INT64_MAX;
		buffer_put(&call->rows, spell, sizeof(*spell));
	}
	map_free(&spells);
}

const struct table_function priority_spells = {
	.name = "_priority_spells",
	.columns = "(task, prio, since_ns, until_ns)",
	.row_size = sizeof(struct priority_spell),
	.reads = "SELECT 1 FROM timeline_facts, " SCAN_READS,
	.call = find_spells,
};
