#include "store/functions/sweeps/choice.h"

#include "base/limits.h"

static void fill_set(struct table_call *call, sqlite3_stmt *query, struct map *set)
{
	int64_t member;

	while (table_next(call, query, &member))
		if (member != NO_VALUE)
			map_put(set, (uint64_t)member, call);
}

static void fill_tasks(struct table_call *call, sqlite3_stmt *query, struct map *words)
{
	uint64_t task;

	while (table_next(call, query, &task)) {
		uintptr_t word = (uintptr_t)map_get(words, task / TASKS_PER_WORD);

		if (task != (uint64_t)NO_VALUE)
			map_put(words, task / TASKS_PER_WORD,
				(void *)(word | (uintptr_t)1 << task % TASKS_PER_WORD));
	}
}

struct fact_choice choice_read(struct table_call *call, sqlite3_value *tasks)
{
	struct fact_choice choice = { 0 };
	sqlite3_stmt *query = table_query(call, "SELECT value FROM json_each(?1)", NULL);

	if (query && tasks) {
		sqlite3_bind_value(query, 1, tasks);
		fill_tasks(call, query, &choice.tasks);
		sqlite3_clear_bindings(query);
	}
	table_next(call, table_query(call, "SELECT from_ns, to_ns, all_cpus FROM selection", NULL),
		   &choice);
	choice.from = MIN(MAX(choice.from, 0), LIMIT_TIME);
	choice.to = MIN(MAX(choice.to, 0), LIMIT_TIME);
	if (!choice.all_cpus)
		fill_set(call, table_query(call, "SELECT cpu FROM selected_cpus", NULL),
			 &choice.cpus);
	return choice;
}

void choice_free(struct fact_choice *choice)
{
	map_free(&choice->cpus);
	map_free(&choice->tasks);
}
