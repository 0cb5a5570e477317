/*
 * stddev(), variance() and corr(), as aggregates and over windows.
 *
 * The sums are of distances from the first row. Timestamps are large and lie close together, so
 * sums of their own squares would cancel to noise.
 */
#include <math.h>
#include <string.h>

#include "store/functions/definitions.h"

/* With one argument, x and y are the same. */
struct moments {
	int64_t count;
	double first_x, first_y;
	long double x, y, xx, yy, xy;
};

/* SQLite aligns an aggregate's memory for a double only, so the sums are copied in and out. */
static struct moments moments_of(sqlite3_context *context)
{
	struct moments sums;

	memcpy(&sums, allocated(sqlite3_aggregate_context(context, sizeof(sums))), sizeof(sums));
	return sums;
}

/* A double would round an address, or a time after 104 days. */
static long double exact_value(sqlite3_value *value)
{
	return sqlite3_value_type(value) == SQLITE_INTEGER ? (long double)sqlite3_value_int64(value)
							   : sqlite3_value_double(value);
}

/* @sign is 1 for a row that enters, and -1 for one that leaves. */
static void count_row(sqlite3_context *context, sqlite3_value *x_value, sqlite3_value *y_value,
		      int sign)
{
	int x_type = sqlite3_value_numeric_type(x_value);
	int y_type = sqlite3_value_numeric_type(y_value);

	if (x_type == SQLITE_NULL || y_type == SQLITE_NULL)
		return;
	if (x_type > SQLITE_FLOAT || y_type > SQLITE_FLOAT) {
		sqlite3_result_error(context, "stddev(), variance() and corr() take numbers", -1);
		return;
	}

	struct moments sums = moments_of(context);

	if (!sums.count)
		sums = (struct moments){ .first_x = sqlite3_value_double(x_value),
					 .first_y = sqlite3_value_double(y_value) };

	long double x = exact_value(x_value) - sums.first_x;
	long double y = exact_value(y_value) - sums.first_y;

	sums.count += sign;
	sums.x += sign * x;
	sums.y += sign * y;
	sums.xx += sign * x * x;
	sums.yy += sign * y * y;
	sums.xy += sign * x * y;
	memcpy(sqlite3_aggregate_context(context, 0), &sums, sizeof(sums));
}

static void add_row(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	count_row(context, arguments[0], arguments[count - 1], 1);
}

static void drop_row(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	count_row(context, arguments[0], arguments[count - 1], -1);
}

/* Gives the sum of the products of the distances from the means of a and b. */
static long double about_means(long double ab, long double a, long double b, int64_t count)
{
	return ab - a * b / (long double)count;
}

static void give_spread(sqlite3_context *context)
{
	const struct spread *spread = sqlite3_user_data(context);
	struct moments sums = moments_of(context);
	int64_t divisor = sums.count - spread->is_of_sample;

	if (divisor <= 0)
		return;

	long double squares = about_means(sums.xx, sums.x, sums.x, sums.count);
	double variance = (double)(fmaxl(squares, 0) / (long double)divisor);

	sqlite3_result_double(context, spread->is_squared ? variance : sqrt(variance));
}

/* It is NULL if either side never varies. */
static void give_correlation(sqlite3_context *context)
{
	struct moments sums = moments_of(context);

	if (sums.count < 2)
		return;

	long double xx = about_means(sums.xx, sums.x, sums.x, sums.count);
	long double yy = about_means(sums.yy, sums.y, sums.y, sums.count);
	long double xy = about_means(sums.xy, sums.x, sums.y, sums.count);

	if (xx > 0 && yy > 0)
		sqlite3_result_double(context, fmax(-1, fmin(1, (double)(xy / sqrtl(xx * yy)))));
}

const struct aggregate spread_aggregate = { add_row, give_spread, give_spread, drop_row };
const struct aggregate correlation_aggregate = { add_row, give_correlation, give_correlation,
						 drop_row };
