/*
 * stddev(), variance() and corr(), as aggregates and over windows.
 *
 * Timestamps are large and lie close together, and a window takes off the rows that leave it.
 * Either would cancel plain sums of squares to noise. So the sums are of distances from the first
 * row, and have 106 bits, which is exact for the integers of any likely trace.
 */
#include <math.h>

#include "store/functions/definitions.h"

/* The number is high + low, where low is what the rounding of high has lost. */
struct wide {
	double high, low;
};

/* With one argument, x and y are the same. */
struct moments {
	int64_t count;
	struct wide first_x, first_y, x, y, xx, yy, xy;
};

static struct wide exact_sum(double a, double b)
{
	double sum = a + b, of_b = sum - a;

	return (struct wide){ sum, (a - (sum - of_b)) + (b - of_b) };
}

static struct wide plus(struct wide a, struct wide b)
{
	struct wide highs = exact_sum(a.high, b.high), lows = exact_sum(a.low, b.low);
	struct wide sum = exact_sum(highs.high, highs.low + lows.high);

	return exact_sum(sum.high, sum.low + lows.low);
}

/* @sign is 1 or -1. */
static struct wide signed_by(int sign, struct wide a)
{
	return (struct wide){ sign * a.high, sign * a.low };
}

static struct wide times(struct wide a, struct wide b)
{
	double high = a.high * b.high;

	return exact_sum(high, fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high));
}

/* One double would round an address, or a time after 104 days. */
static struct wide exact_value(sqlite3_value *value)
{
	if (sqlite3_value_type(value) != SQLITE_INTEGER)
		return (struct wide){ sqlite3_value_double(value), 0 };

	int64_t integer = sqlite3_value_int64(value), low = integer & UINT32_MAX;

	return exact_sum((double)(integer - low), (double)low);
}

static struct moments *moments_of(sqlite3_context *context)
{
	return allocated(sqlite3_aggregate_context(context, sizeof(struct moments)));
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

	struct moments *sums = moments_of(context);
	struct wide x = exact_value(x_value), y = exact_value(y_value);

	if (!sums->count)
		*sums = (struct moments){ .first_x = x, .first_y = y };
	x = plus(x, signed_by(-1, sums->first_x));
	y = plus(y, signed_by(-1, sums->first_y));
	sums->count += sign;
	sums->x = plus(sums->x, signed_by(sign, x));
	sums->y = plus(sums->y, signed_by(sign, y));
	sums->xx = plus(sums->xx, signed_by(sign, times(x, x)));
	sums->yy = plus(sums->yy, signed_by(sign, times(y, y)));
	sums->xy = plus(sums->xy, signed_by(sign, times(x, y)));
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
static double about_means(struct wide ab, struct wide a, struct wide b, int64_t count)
{
	const struct wide rows = { (double)count, 0 };

	return plus(times(ab, rows), signed_by(-1, times(a, b))).high / rows.high;
}

static void give_spread(sqlite3_context *context)
{
	const struct spread *spread = sqlite3_user_data(context);
	const struct moments *sums = moments_of(context);
	int64_t divisor = sums->count - spread->is_of_sample;

	if (divisor <= 0)
		return;

	/* An infinite value makes this NaN, which SQLite gives as NULL. */
	double squares = about_means(sums->xx, sums->x, sums->x, sums->count);
	double variance = squares < 0 ? 0 : squares / (double)divisor;

	sqlite3_result_double(context, spread->is_squared ? variance : sqrt(variance));
}

/* It is NULL if either side never varies. */
static void give_correlation(sqlite3_context *context)
{
	const struct moments *sums = moments_of(context);

	if (sums->count < 2)
		return;

	double xx = about_means(sums->xx, sums->x, sums->x, sums->count);
	double yy = about_means(sums->yy, sums->y, sums->y, sums->count);
	double xy = about_means(sums->xy, sums->x, sums->y, sums->count);

	if (xx > 0 && yy > 0)
		sqlite3_result_double(context, fmax(-1, fmin(1, xy / sqrt(xx * yy))));
}

const struct aggregate spread_aggregate = { add_row, give_spread, give_spread, drop_row };
const struct aggregate correlation_aggregate = { add_row, give_correlation, give_correlation,
						 drop_row };
