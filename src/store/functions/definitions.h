/* The SQL functions that functions.c registers from other files. */
#pragma once

#include "store/functions/table_function.h"

/* wait_chain(wait, run) lists what led to a row of wait_facts or of run_facts, latest first. */
extern const struct table_function wait_chain;
/* cpu_holders(legs) splits some CPU time among those who held the CPU, largest share first. */
extern const struct table_function cpu_holders;
/* _leading_holders(legs, most) does the same in at most so many rows. */
extern const struct table_function leading_holders;
/* critical_path(task, from_ns, to_ns) gives each moment of a window to the task that held it up. */
extern const struct table_function critical_path;
/* These serve states, interruptions, the page and explain. The file of each name describes it. */
extern const struct table_function wait_shares, interruptions, sleep_sums, task_facts, overruns;
/* These serve diagnose. Each is described in the file of its name. */
extern const struct table_function long_waits, interrupt_bursts, priority_spells;

extern const struct table_function generate_series;

typedef void sql_function_call(sqlite3_context *context, int count, sqlite3_value **arguments);

/* One that has `peek` and `drop` also works over a window. */
struct aggregate {
	sql_function_call *add;
	void (*end)(sqlite3_context *context);
	void (*peek)(sqlite3_context *context);
	sql_function_call *drop;
};

/* This is the user data of spread_aggregate. */
struct spread {
	bool is_of_sample; /* The divisor is one less than the count. */
	bool is_squared;   /* It gives the variance, not its root. */
};

extern const struct aggregate percentile_aggregate, spread_aggregate, correlation_aggregate;
extern const struct aggregate wide_sum_aggregate, start_of_max_aggregate;

sql_function_call regexp_match, lookup_value;

/* These put numbers into words, for reports that write sentences. sqlite3_free() frees them. */
char *word_duration(double ns);
char *word_time(int64_t ns);
char *word_priority(int64_t priority);
/* This one gives NULL if @result is no error. */
char *word_errno(int64_t result);

/* the step and the end of the aggregate distributions() */
void distributions_collect(sqlite3_context *context, int count, sqlite3_value **arguments);
void distributions_give(sqlite3_context *context);
/* Of @count > 0 sorted values, this gives the index of the least that @percent are at or below. */
size_t nearest_rank(double percent, size_t count);
