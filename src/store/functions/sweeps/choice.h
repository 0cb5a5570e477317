/* What --time, -C and a list of tasks let through, for a table function that scans facts. */
#pragma once

#include "store/functions/table_function.h"

#define TASKS_PER_WORD 32

struct fact_choice {
	int64_t from, to, all_cpus; /* the row of `selection`, kept within 0 to LIMIT_TIME */
	struct map cpus;
	struct map tasks; /* Each value is a word, with a bit for each of TASKS_PER_WORD ids. */
};

/* @tasks is a JSON list of rows in `tasks`, or NULL for none. */
struct fact_choice choice_read(struct table_call *call, sqlite3_value *tasks);
void choice_free(struct fact_choice *choice);

static inline bool choice_has_cpu(const struct fact_choice *choice, int64_t cpu)
{
	return choice->all_cpus || map_get(&choice->cpus, (uint64_t)cpu);
}

static inline bool choice_has_task(const struct fact_choice *choice, int64_t task)
{
	uintptr_t word = (uintptr_t)map_get(&choice->tasks, (uint64_t)task / TASKS_PER_WORD);

	return word >> (uint64_t)task % TASKS_PER_WORD & 1;
}
