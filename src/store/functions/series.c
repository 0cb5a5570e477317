/* generate_series(start, stop, step), as in the sqlite3 shell. Rows are made as they are read. */
#include <math.h>
#include <string.h>

#include "store/functions/definitions.h"

#define ROWS_AT_A_TIME 1024
/* The shell stops here if it is given no stop. */
#define USUAL_STOP UINT32_MAX

/* At first, these are the arguments. */
struct number_series {
	int64_t next, stop, step;
};

static void make_rows(struct table_call *call)
{
	struct number_series *series = call->unfinished;

	for (int i = 0; i < ROWS_AT_A_TIME && call->unfinished; i++) {
		if (series->step > 0 ? series->next > series->stop : series->next < series->stop) {
			call->unfinished = NULL;
			return;
		}
		buffer_put(&call->rows, &series->next, sizeof(series->next));
		if (__builtin_add_overflow(series->next, series->step, &series->next))
			call->unfinished = NULL;
	}
}

static bool has_fraction(sqlite3_value *value)
{
	return value && sqlite3_value_numeric_type(value) == SQLITE_FLOAT &&
	       sqlite3_value_double(value) != floor(sqlite3_value_double(value));
}

static void start_series(struct table_call *call, sqlite3_value **arguments)
{
	struct number_series *series = map_get(&call->memo, 0);

	/* A rounded start or step would give other points than were asked for. */
	if (has_fraction(arguments[0]) || has_fraction(arguments[2])) {
		table_call_fail(
			call, SQLITE_ERROR,
			"generate_series takes a whole start and step; count in nanoseconds");
		return;
	}
	if (!series) {
		series = arena_alloc(&call->arena, sizeof(*series));
		map_put(&call->memo, 0, series);
	}
	*series =
		(struct number_series){ sql_value_integer(arguments[0]),
					arguments[1] ? sql_value_integer(arguments[1]) : USUAL_STOP,
					arguments[2] ? sql_value_integer(arguments[2]) : 1 };
	if (series->next == NO_VALUE || series->stop == NO_VALUE || series->step == NO_VALUE)
		return;
	series->step += !series->step;
	memcpy(call->arguments, series, sizeof(*series));
	call->unfinished = series;
	make_rows(call);
}

const struct table_function generate_series = {
	.name = "generate_series",
	.columns = "(value INTEGER, start HIDDEN, stop HIDDEN, step HIDDEN)",
	.row_size = sizeof(int64_t),
	.argument_count = 3,
	.optional_count = 2,
	.reads = "",
	.call = start_series,
	.resume = make_rows,
};
