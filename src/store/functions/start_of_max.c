/*
 * _start_of_max(max_ns, start_ns) gives the earliest start of the rows with the greatest max_ns.
 * SQL alone needs a window for that, and so a second sort. Rows with a NULL are passed over.
 */
#include "store/functions/definitions.h"

struct longest {
	bool is_found;
	int64_t max, start;
};

static struct longest *longest_of(sqlite3_context *context)
{
	return allocated(sqlite3_aggregate_context(context, sizeof(struct longest)));
}

static void add_row(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct longest *longest = longest_of(context);
	int64_t max = sql_value_integer(arguments[0]), start = sql_value_integer(arguments[1]);

	(void)count;
	if (max == NO_VALUE || start == NO_VALUE)
		return;
	if (!longest->is_found || max > longest->max ||
	    (max == longest->max && start < longest->start))
		*longest = (struct longest){ true, max, start };
}

static void give_start(sqlite3_context *context)
{
	const struct longest *longest = longest_of(context);

	if (longest->is_found)
		sqlite3_result_int64(context, longest->start);
}

const struct aggregate start_of_max_aggregate = { .add = add_row, .end = give_start };
